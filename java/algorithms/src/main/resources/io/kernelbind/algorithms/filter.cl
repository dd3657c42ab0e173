// Keeps the elements that pass a test, in order: in two passes, or with ONE_PASS in one.
#include "common.h"

// Java defines it by the caller's text.
KB_INLINE bool keeps(T element, long index);

#if GROUP > 1

#define PACKS 4
#define TILE (PACKS * STRIDE)

// Moves what is kept of the tile at `at` to `tile`, and returns how much that is. A barrier must follow.
KB_INLINE uint sift(global const T* x, ulong at, ulong end, local T* tile, local ulong* scratch) {
  uint left = min(end - at, (ulong)TILE), total = 0;
  Bits bits[PACKS];
  if (left == TILE) {
    UNROLL for (int p = 0; p < PACKS; p++) bits[p] = PACK_AT(x + at, p * STRIDE + ME * LANES);
  } else {
    UNROLL for (int p = 0; p < PACKS; p++) bits[p] = lastPack(x + at, p * STRIDE + ME * LANES, left, x[at]);
  }
  // One scan serves the four rows of packs, with 16 bits for each.
  Pack packs[PACKS];
  uint chosen[PACKS];
  ulong starts = 0, totals;
  UNROLL for (int p = 0; p < PACKS; p++) {
    packs[p] = unpack(bits[p]);
    chosen[p] = 0;
    UNROLL for (int lane = 0; lane < LANES; lane++) {
      uint i = p * STRIDE + ME * LANES + lane;
      chosen[p] |= (uint)(i < left && keeps(LANE_OF(packs[p], lane), at + i)) << lane;
    }
    starts |= (ulong)popcount(chosen[p]) << 16 * p;
  }
  starts = kb_group_scan_add_ulong(starts, scratch, &totals);
  UNROLL for (int p = 0; p < PACKS; p++) {
    uint to = total + (ushort)(starts >> 16 * p);
    UNROLL for (int lane = 0; lane < LANES; lane++) {
      if (chosen[p] >> lane & 1) tile[to++] = LANE_OF(packs[p], lane);
    }
    total += (ushort)(totals >> 16 * p);
  }
  return total;
}

#endif

#if ONE_PASS

#define SUM uint
#define NOTHING 0
#define kb_group_reduce_sum kb_group_reduce_add_uint
#include "lookback.h"

// `kept` has room for all of x.
KERNEL filterOnce(global const T* x, ulong n, global ulong* board, uint mark, global T* kept,
                  global ulong* count) {
  local T tile[TILE];
  local ulong scratch[GROUP];
  uint total = sift(x, get_group_id(0) * TILE, n, tile, scratch);
  uint before = lookBack(total, 0, board, mark, (local uint*)scratch);
  if (ME == 0 && get_group_id(0) == get_num_groups(0) - 1) *count = before + total;
  // A warp's stores begin at the start of a line of the cache.
  _Pragma("unroll 4") for (int i = ME - before % 32; i < (int)total; i += GROUP) {
    if (i >= 0) kept[before + i] = tile[i];
  }
}

#else

KERNEL count(global const T* x, ulong n, ulong span, global ulong* counts) {
  local uint scratch[GROUP];
  uint count = 0;
  FOR_EACH(x, count += keeps(value, index);)
  count = kb_group_reduce_add_uint(count, scratch);
  if (ME == 0) counts[get_group_id(0)] = count;
}

// A group writes no more than it counted, even if another thread has changed x since.
KERNEL compact(global const T* x, ulong n, ulong span, global const ulong* counts, global T* kept) {
  local ulong scratch[GROUP];
  ulong next = 0;
  for (uint i = ME; i < get_group_id(0); i += GROUP) next += counts[i];
  next = kb_group_reduce_add_ulong(next, scratch);
  ulong limit = next + counts[get_group_id(0)];
#if GROUP == 1
  for (ulong i = BEGIN, end = END; i < end && next < limit; i++) {
    // Writing every element spares a branch that cannot be predicted.
    kept[next] = x[i];
    next += keeps(x[i], i);
  }
#else
  local T tile[TILE];
  for (ulong at = BEGIN, end = END; at < end; at += TILE) {
    uint total = min((ulong)sift(x, at, end, tile, scratch), limit - next);
    SYNC;
    for (uint i = ME; i < total; i += GROUP) kept[next + i] = tile[i];
    next += total;
  }
#endif
}

#endif
