// One pass of a stable radix sort, by the byte of the keys at `shift`. No group waits for another.
// If there are values, V is their type and VALUE_BYTES its size.
#include "common.h"

#define DIGIT(key) ((uint)(keyOf(key) >> shift) & 255)
#define AT(digit, group) ((digit) * (ulong)groups + (group))

#if VALUE_BYTES == 0
#define WITH_VALUES(statement)
#else
#define WITH_VALUES(statement) statement
#endif

// `table` has a row for each digit with a column for each group, and then the rows' totals.
KERNEL count(global const T* keys, ulong n, ulong span, uint shift, global ulong* table) {
  local uint counts[256];
  uint groups = get_num_groups(0);
  for (uint digit = ME; digit < 256; digit += GROUP) counts[digit] = 0;
  SYNC;
  FOR_EACH(keys, COUNT(counts + DIGIT(value));)
  SYNC;
  for (uint digit = ME; digit < 256; digit += GROUP) {
    table[AT(digit, get_group_id(0))] = counts[digit];
  }
}

// One group for each digit turns its row of counts into their exclusive sums.
KERNEL scanRows(uint groups, global ulong* table) {
  local ulong scratch[GROUP];
  global ulong* row = table + AT(get_group_id(0), 0);
  uint share = (groups + GROUP - 1) / GROUP, first = ME * share, end = min(groups, first + share);
  ulong sum = 0, total;
  for (uint i = first; i < end; i++) sum += row[i];
  sum = kb_group_scan_add_ulong(sum, scratch, &total);
  for (uint i = first; i < end; i++) {
    ulong count = row[i];
    row[i] = sum;
    sum += count;
  }
  if (ME == 0) table[AT(256, get_group_id(0))] = total;
}

// Every write of `scatter` checks its place, in case another thread has changed the keys.
#define SCATTER                                                                         \
  scatter(global const T* keys, ulong n, ulong span, uint shift, global const ulong* table, \
          global T* sortedKeys, global const V* values, global V* sortedValues)

#if GROUP == 1
#include "scatter-cpu.h"
#else
#include "scatter-gpu.h"
#endif
