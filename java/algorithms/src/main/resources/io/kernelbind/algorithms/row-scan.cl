// Prefix sums in place, which start again with each row of `length`. Spans take no heed of rows, so
// the speed does not depend on that length. For integers T is unsigned, so that the sums may wrap.
#include "common.h"

#define NOTHING ((T)(FLOATING ? -0.0f : 0))
KB_DEFINE_GROUP(sum, T, NOTHING, a + b)

// An item scans so many neighbours. The gaps keep items on different banks of local memory.
#define RUN (GROUP == 1 ? 256 : 8)
#define TILE (RUN * GROUP)
#define SLOT(i) ((i) + (GROUP == 1 ? 0 : (i) / 32))

// The sum of what a span has of the row that goes on after it.
KERNEL sumTails(global const T* x, ulong n, ulong span, uint length, global T* tails) {
  local T scratch[GROUP];
  T sum = NOTHING;
  for (ulong end = END, at = max((ulong)BEGIN, end - end % length); at < end; at += TILE) {
    T part = NOTHING;
    _Pragma("unroll 8") for (uint j = 0; j < RUN; j++) {
      ulong i = at + j * GROUP + ME;
      part += i < end ? x[i] : NOTHING;
    }
    sum += part;
  }
  sum = kb_group_reduce_sum(sum, scratch);
  if (ME == 0) tails[get_group_id(0)] = sum;
}

KERNEL scanRows(global T* x, ulong n, ulong span, uint length, global const T* tails, int exclusive) {
  local T tile[SLOT(TILE)], scratch[GROUP];
  uint column = BEGIN % length;
  // An empty sum is 0.0. Mesa would drop the addition of a constant zero.
  T carry = NOTHING, start = exclusive ? (T)0 : NOTHING;
  for (uint i = (BEGIN - column) / span + ME; i < get_group_id(0); i += GROUP) carry += tails[i];
  carry = kb_group_reduce_sum(carry, scratch);
  for (ulong at = BEGIN, end = END; at < end; at += TILE, column = (column + TILE) % length) {
    _Pragma("unroll 8") for (uint j = 0; j < RUN; j++) {
      uint i = j * GROUP + ME;
      tile[SLOT(i)] = at + i < end ? x[at + i] : NOTHING;
    }
    SYNC;
    uint first = (column + ME * RUN) % length, next = first;
    T sum = NOTHING;
    for (uint j = 0; j < RUN; j++) {
      next = next + 1 == length ? 0 : next + 1;
      sum = next == 0 ? NOTHING : sum + tile[SLOT(ME * RUN + j)];
    }
    // It becomes the sum of the `next` elements that precede the next item's in their row.
    if (ME == 0 && next > RUN) sum = carry + sum;
    for (uint back = 1; back < GROUP && back * RUN < length; back *= 2) {
      scratch[ME] = sum;
      SYNC;
      if (back * RUN < next && back <= ME) sum = scratch[ME - back] + sum;
      SYNC;
    }
    scratch[ME] = sum;
    SYNC;
    T before = start + (ME > 0 ? scratch[ME - 1] : carry);
    carry = scratch[GROUP - 1];
    sum = NOTHING;
    next = first;
    for (uint j = 0; j < RUN; j++) {
      T more = sum + tile[SLOT(ME * RUN + j)];
      tile[SLOT(ME * RUN + j)] = before + (exclusive ? sum : more);
      next = next + 1 == length ? 0 : next + 1;
      sum = next == 0 ? NOTHING : more;
      before = next == 0 ? start : before;
    }
    SYNC;
    _Pragma("unroll 8") for (uint j = 0; j < RUN; j++) {
      uint i = j * GROUP + ME;
      if (at + i < end) x[at + i] = tile[SLOT(i)];
    }
  }
}
