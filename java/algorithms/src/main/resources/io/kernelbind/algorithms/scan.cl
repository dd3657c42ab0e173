// Prefix sums in place. The order of the additions is fixed, so the same input gives the same bits.
// For integers T is unsigned, so that the sums may wrap.
#include "common.h"

// Only -0.0 leaves every number as it is.
#define NOTHING ((T)(FLOATING ? -0.0f : 0))
KB_DEFINE_GROUP(sum, T, NOTHING, a + b)

#define START (exclusive ? (T)0 : NOTHING)

KERNEL sumSpans(global const T* x, ulong n, ulong span, global T* sums) {
  T sum = NOTHING;
#if GROUP == 1
  ulong index = BEGIN, end = END;
  // Sums of blocks keep the rounding errors small, and the compiler will not reorder floats.
  for (; index + 1024 <= end; index += 1024) {
    JOIN(T, 16) lanes = (JOIN(T, 16))(NOTHING);
    for (int i = 0; i < 64; i++) lanes += vload16(i, x + index);
    JOIN(T, 4) four = (lanes.lo.lo + lanes.lo.hi) + (lanes.hi.lo + lanes.hi.hi);
    sum += (four.x + four.y) + (four.z + four.w);
  }
  for (; index < end; index++) sum += x[index];
#else
  FOR_EACH(x, sum += value;)
  local T scratch[GROUP];
  sum = kb_group_reduce_sum(sum, scratch);
#endif
  if (ME == 0) sums[get_group_id(0)] = sum;
}

#if GROUP == 1

KERNEL scanSpans(global T* x, ulong n, ulong span, global const T* sums, int exclusive) {
  T carry = START;
  for (uint i = 0; i < get_group_id(0); i++) carry += sums[i];
  for (ulong at = BEGIN, end = END; at < end; at += 1024) {
    T sum = NOTHING;
    for (ulong i = at, last = min(end, at + 1024); i < last; i++) {
      T before = sum;
      sum += x[i];
      x[i] = carry + (exclusive ? before : sum);
    }
    carry += sum;
  }
}

#else

// A tile passes through local memory, so that neighbours load and store neighbouring packs, and
// yet each item scans PACKS that follow on each other. The gaps keep them on different banks.
#define PACKS (TILE / STRIDE)
#define SLOT(pack) ((pack) + (pack) / 8)

// Returns the sum of this item's packs.
KB_INLINE T loadTile(global const T* x, ulong left, local Bits* tile) {
  if (left >= TILE) {
    Bits packs[PACKS];
    UNROLL for (int p = 0; p < PACKS; p++) packs[p] = PACK_AT(x, (p * GROUP + ME) * LANES);
    UNROLL for (int p = 0; p < PACKS; p++) tile[SLOT(p * GROUP + ME)] = packs[p];
  } else {
    for (int p = 0; p < PACKS; p++) {
      tile[SLOT(p * GROUP + ME)] = lastPack(x, (p * GROUP + ME) * LANES, left, NOTHING);
    }
  }
  SYNC;
  T sum = NOTHING;
  UNROLL for (int p = 0; p < PACKS; p++) {
    Pack pack = unpack(tile[SLOT(ME * PACKS + p)]);
    UNROLL for (int lane = 0; lane < LANES; lane++) sum += LANE_OF(pack, lane);
  }
  return sum;
}

// `before` is the sum of all that precedes this item's packs.
KB_INLINE void storeTile(global T* x, ulong left, local Bits* tile, T before, int exclusive) {
  T sum = NOTHING;
  UNROLL for (int p = 0; p < PACKS; p++) {
    Pack pack = unpack(tile[SLOT(ME * PACKS + p)]);
    UNROLL for (int lane = 0; lane < LANES; lane++) {
      T next = sum + LANE_OF(pack, lane);
      LANE_OF(pack, lane) = before + (exclusive ? sum : next);
      sum = next;
    }
    tile[SLOT(ME * PACKS + p)] = bitsOf(pack);
  }
  SYNC;
  UNROLL for (int p = 0; p < PACKS; p++) {
    Pack pack = unpack(tile[SLOT(p * GROUP + ME)]);
    uint i = (p * GROUP + ME) * LANES;
    if (i + LANES <= left) {
      PACK_AT(x, i) = bitsOf(pack);
    } else {
      UNROLL for (int lane = 0; lane < LANES; lane++) {
        if (i + lane < left) x[i + lane] = LANE_OF(pack, lane);
      }
    }
  }
}

KERNEL scanSpans(global T* x, ulong n, ulong span, global const T* sums, int exclusive) {
  local Bits tile[SLOT(PACKS * GROUP)];
  local T scratch[GROUP];
  T carry = START, total;
  for (uint i = ME; i < get_group_id(0); i += GROUP) carry += sums[i];
  carry = kb_group_reduce_sum(carry, scratch);
  for (ulong at = BEGIN, end = END; at < end; at += TILE) {
    T before = kb_group_scan_sum(loadTile(x + at, end - at, tile), scratch, &total);
    storeTile(x + at, end - at, tile, carry + before, exclusive);
    carry += total;
  }
}

#if ONE_PASS

#define SUM T
#include "lookback.h"

KERNEL scanOnce(global T* x, ulong n, global ulong* board, uint mark, int exclusive) {
  local Bits tile[SLOT(PACKS * GROUP)];
  local T scratch[GROUP];
  ulong at = get_group_id(0) * TILE;
  T total, before = kb_group_scan_sum(loadTile(x + at, n - at, tile), scratch, &total);
  storeTile(x + at, n - at, tile, lookBack(total, START, board, mark, scratch) + before, exclusive);
}

#endif
#endif
