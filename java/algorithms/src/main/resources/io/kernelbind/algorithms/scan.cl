// Prefix sums in place. The order of the additions is fixed, so the same input gives the same bits.
#include "sum.h"

#define START (exclusive ? (SUM)0 : NOTHING)

KERNEL sumSpans(global const T* x, ulong n, ulong span, global SUM* sums) {
  local SUM scratch[GROUP];
  SUM sum = sumOfSpan(x, n, span, scratch);
  if (ME == 0) sums[get_group_id(0)] = sum;
}

#if GROUP == 1

KERNEL scanSpans(global T* x, ulong n, ulong span, global const SUM* sums, int exclusive) {
  SUM sum = START;
  for (uint i = 0; i < get_group_id(0); i++) sum += sums[i];
  for (ulong i = BEGIN, end = END; i < end; i++) {
    SUM before = sum;
    sum += x[i];
    x[i] = exclusive ? before : sum;
  }
}

#else

// A tile passes through local memory, so that neighbours load and store neighbouring packs, and
// yet each item scans PACKS that follow on each other. The gaps keep them on different banks.
#define PACKS (TILE / STRIDE)
#define SLOT(pack) ((pack) + (pack) / 8)

// Returns the sum of this item's packs.
KB_INLINE T loadTile(global const T* x, ulong left, local uint4* tile) {
  Pack packs[PACKS];
  if (left >= TILE) {
    UNROLL for (int p = 0; p < PACKS; p++) packs[p] = unpack(PACK_AT(x, (p * GROUP + ME) * LANES));
  } else {
    UNROLL for (int p = 0; p < PACKS; p++) {
      UNROLL for (int lane = 0; lane < LANES; lane++) {
        uint i = (p * GROUP + ME) * LANES + lane;
        packs[p].at[lane] = i < left ? x[i] : NOTHING;
      }
    }
  }
  UNROLL for (int p = 0; p < PACKS; p++) tile[SLOT(p * GROUP + ME)] = bitsOf(packs[p]);
  SYNC;
  T sum = NOTHING;
  UNROLL for (int p = 0; p < PACKS; p++) {
    Pack pack = unpack(tile[SLOT(ME * PACKS + p)]);
    UNROLL for (int lane = 0; lane < LANES; lane++) sum += pack.at[lane];
  }
  return sum;
}

// `before` is the sum of all that precedes this item's packs.
KB_INLINE void storeTile(global T* x, ulong left, local uint4* tile, T before, int exclusive) {
  T sum = NOTHING;
  UNROLL for (int p = 0; p < PACKS; p++) {
    Pack pack = unpack(tile[SLOT(ME * PACKS + p)]);
    UNROLL for (int lane = 0; lane < LANES; lane++) {
      T next = sum + pack.at[lane];
      pack.at[lane] = before + (exclusive ? sum : next);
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
        if (i + lane < left) x[i + lane] = pack.at[lane];
      }
    }
  }
}

KERNEL scanSpans(global T* x, ulong n, ulong span, global const T* sums, int exclusive) {
  local uint4 tile[SLOT(PACKS * GROUP)];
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

// The rest is a scan in one pass, after Merrill and Garland's "decoupled look-back". Each tile
// publishes its OWN sum, and later that of ALL up to its end. A word holds a state and 32 bits of
// a sum, so it needs no fence.
enum { UNKNOWN, OWN, ALL };
#define WORDS (BYTES / 4)
#define WINDOW 128

KB_INLINE void publish(volatile global ulong* words, uint state, T sum) {
  for (int i = 0; i < WORDS; i++) words[i] = upsample(state, (uint)(BITS(sum) >> 32 * i));
}

KB_INLINE uint awaitSum(volatile global ulong* words, T* sum) {
  ulong low, high;
  do {
    low = words[0];
    high = WORDS == 1 ? low : words[WORDS - 1];
  } while (low >> 32 == UNKNOWN || low >> 32 != high >> 32);
  *sum = FROM_BITS((U)upsample((uint)high, (uint)low));
  return low >> 32;
}

// `states` starts as zeros. Its first word numbers the tiles in the order that their groups start,
// so a group waits only for groups that are running.
KERNEL scanOnce(global T* x, ulong n, volatile global ulong* states, int exclusive) {
  local uint4 tile[SLOT(PACKS * GROUP)];
  local T scratch[GROUP];
  local uint ticket, nearest;
  if (ME == 0) {
    ticket = atomic_inc((volatile global uint*)states);
    nearest = WINDOW;
  }
  SYNC;
  ulong number = ticket, at = number * TILE;
  volatile global ulong* mine = states + 1 + number * WORDS;
  T total, before = kb_group_scan_sum(loadTile(x + at, n - at, tile), scratch, &total);
  if (ME == 0) publish(mine, OWN, total);
  SYNC;

  uint found;
  do {
    if (ME < WINDOW) {
      T sum = START;
      if (ME >= number || awaitSum(mine - (ME + 1) * WORDS, &sum) == ALL) atomic_min(&nearest, ME);
      scratch[ME] = sum;
    }
    SYNC;
    found = nearest;
    SYNC;
  } while (found == WINDOW);

  // From left to right, which gives the same bits whichever tile was found.
  T carry = scratch[found];
  for (uint i = found; i > 0; i--) carry += scratch[i - 1];
  if (ME == 0) publish(mine, ALL, carry + total);
  storeTile(x + at, n - at, tile, carry + before, exclusive);
}

#endif
