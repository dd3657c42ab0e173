// Keeps the elements that pass a test, in order.
#include "common.h"

// Java defines it by the caller's text.
KB_INLINE bool keeps(T element, long index, ulong bound);

KERNEL count(global const T* x, ulong n, ulong span, ulong bound, global ulong* counts) {
  local uint scratch[GROUP];
  uint count = 0;
  FOR_EACH(x, count += keeps(value, index, bound);)
  count = kb_group_reduce_add_uint(count, scratch);
  if (ME == 0) counts[get_group_id(0)] = count;
}

// A group writes no more than it counted, even if another thread has changed x since.
KERNEL compact(global const T* x, ulong n, ulong span, ulong bound, global const ulong* counts,
               global T* kept) {
  local ulong scratch[GROUP];
  ulong next = 0;
  for (uint i = ME; i < get_group_id(0); i += GROUP) next += counts[i];
  next = kb_group_reduce_add_ulong(next, scratch);
  ulong limit = next + counts[get_group_id(0)];
#if GROUP == 1
  for (ulong i = BEGIN, end = END; i < end && next < limit; i++) {
    // Writing every element spares a branch that cannot be predicted.
    kept[next] = x[i];
    next += keeps(x[i], i, bound);
  }
#else
  local T tile[4 * STRIDE];
  for (ulong at = BEGIN, end = END; at < end; at += 4 * STRIDE) {
    uint left = min(end - at, (ulong)(4 * STRIDE)), chosen = 0;
    Bits bits[4];
    if (left == 4 * STRIDE) {
      UNROLL for (int p = 0; p < 4; p++) bits[p] = PACK_AT(x + at, p * STRIDE + ME * LANES);
    } else {
      UNROLL for (int p = 0; p < 4; p++) bits[p] = lastPack(x + at, p * STRIDE + ME * LANES, left, x[at]);
    }
    Pack packs[4];
    UNROLL for (int p = 0; p < 4; p++) packs[p] = unpack(bits[p]);
    // One scan serves the tile's four rows of packs, with 16 bits for each.
    ulong starts = 0, totals;
    UNROLL for (int p = 0; p < 4; p++) {
      uint row = 0;
      UNROLL for (int lane = 0; lane < LANES; lane++) {
        uint i = p * STRIDE + ME * LANES + lane;
        row |= (uint)(i < left && keeps(LANE_OF(packs[p], lane), at + i, bound)) << lane;
      }
      chosen |= row << p * LANES;
      starts |= (ulong)popcount(row) << 16 * p;
    }
    starts = kb_group_scan_add_ulong(starts, scratch, &totals);
    uint total = 0;
    UNROLL for (int p = 0; p < 4; p++) {
      uint to = total + (ushort)(starts >> 16 * p);
      UNROLL for (int lane = 0; lane < LANES; lane++) {
        if (chosen >> (p * LANES + lane) & 1) tile[to++] = LANE_OF(packs[p], lane);
      }
      total += (ushort)(totals >> 16 * p);
    }
    SYNC;
    total = min((ulong)total, limit - next);
    for (uint i = ME; i < total; i += GROUP) kept[next + i] = tile[i];
    next += total;
  }
#endif
}

// The last of `sorted` in reverse, and `filler` when they run out.
kernel void reverse(global const T* sorted, ulong n, T filler, ulong k, global T* top) {
  ulong i = get_global_id(0);
  if (i < k) top[i] = i < n ? sorted[n - 1 - i] : filler;
}
