// One pass of a stable radix sort of each row, by the byte of the keys at `shift`. Without ONE_PASS,
// no group waits for another. If there are values, V is their type and VALUE_BYTES its size.
#if !ONE_PASS
#define ROWS
#endif
#include "common.h"

#define DIGIT(key) ((uint)(keyOf(key) >> shift) & 255)
#define AT(digit, group) ((digit) * (ulong)groups + (group))

#if VALUE_BYTES == 0
#define WITH_VALUES(statement)
#else
#define WITH_VALUES(statement) statement
#endif

#if ONE_PASS
#include "sweep.h"
#else

// For each row, `table` has a line for each digit with a count for each group, and then their totals.
#define TABLE_OF(row) (table + (row) * AT(256, 256))

KERNEL count(global const T* keys, ulong n, ulong span, uint shift, global ulong* table) {
  local uint counts[256];
  uint groups = PARTS;
  keys += ROW * n;
  table = TABLE_OF(ROW);
  for (uint digit = ME; digit < 256; digit += GROUP) counts[digit] = 0;
  SYNC;
  FOR_EACH(keys, COUNT(counts + DIGIT(value));)
  SYNC;
  for (uint digit = ME; digit < 256; digit += GROUP) {
    table[AT(digit, PART)] = counts[digit];
  }
}

// One group for each digit turns its line of counts into their exclusive sums.
KERNEL scanLines(uint groups, global ulong* table) {
  local ulong scratch[GROUP];
  uint digit = get_group_id(0) % 256;
  table = TABLE_OF(get_group_id(0) / 256);
  global ulong* line = table + AT(digit, 0);
  uint share = (groups + GROUP - 1) / GROUP, first = ME * share, end = min(groups, first + share);
  ulong sum = 0, total;
  for (uint i = first; i < end; i++) sum += line[i];
  sum = kb_group_scan_add_ulong(sum, scratch, &total);
  for (uint i = first; i < end; i++) {
    ulong count = line[i];
    line[i] = sum;
    sum += count;
  }
  if (ME == 0) table[AT(256, digit)] = total;
}

// The same by one item for each digit.
kernel void scanShortLines(uint groups, global ulong* table) {
  uint digit = get_global_id(0) % 256;
  table = TABLE_OF(get_global_id(0) / 256);
  ulong sum = 0;
  for (uint i = 0; i < groups; i++) {
    ulong count = table[AT(digit, i)];
    table[AT(digit, i)] = sum;
    sum += count;
  }
  table[AT(256, digit)] = sum;
}

#endif

#define MOVE_TO_ROW                                      \
  uint groups = PARTS;                                   \
  table = TABLE_OF(ROW);                                 \
  keys += ROW * n, sortedKeys += ROW * n;                \
  WITH_VALUES(values += ROW * n; sortedValues += ROW * n;)

// Every write of `scatter` checks its place, in case another thread has changed the keys.
#define SCATTER                                                                         \
  scatter(global const T* keys, ulong n, ulong span, uint shift, global const ulong* table, \
          global T* sortedKeys, global const V* values, global V* sortedValues, global uint* status)

#if GROUP == 1
#include "scatter-cpu.h"
#else
#include "scatter-gpu.h"
#endif
