// Each group reduces its span to 64 bits, and Java combines those.
#include "sum.h"

KERNEL sum(global const T* x, ulong n, ulong span, global ulong* parts) {
  local SUM scratch[GROUP];
  SUM sum = sumOfSpan(x, n, span, scratch);
  if (ME == 0) parts[get_group_id(0)] = JOIN(as_, SUM_BITS)(sum);
}

// The least key, or with `flip` all ones the greatest, flipped.
KERNEL least(global const T* x, ulong n, ulong span, ulong flip, global ulong* parts) {
  local U scratch[GROUP];
  U least = ~(U)0;
  FOR_EACH(x, least = min(least, keyOf(value) ^ (U)flip);)
  least = JOIN(kb_group_reduce_min_, U)(least, scratch);
  if (ME == 0) parts[get_group_id(0)] = least;
}

// The same, and then its first index.
KERNEL firstLeast(global const T* x, ulong n, ulong span, ulong flip, global ulong* parts) {
  local ulong scratch[GROUP];
  U least = ~(U)0;
  uint where = UINT_MAX;
  FOR_EACH(x,
    U key = keyOf(value) ^ (U)flip;
    uint at = index - BEGIN;
    if (key < least || (key == least && at < where)) {
      least = key;
      where = at;
    })
  ulong best = kb_group_reduce_min_ulong(least, scratch);
  ulong offset = kb_group_reduce_min_ulong(least == best ? where : UINT_MAX, scratch);
  if (ME == 0) vstore2((ulong2)(best, BEGIN + offset), get_group_id(0), parts);
}
