// Sums or extremes by key, from atomics on integers, whose order does not matter. K is the keys' type
// and A that of a result. A first pass finds each key's peak: its greatest exponent, or the high word
// of its extreme. A second gathers its words: its sum, or the extreme's low word. Java skips a pass that
// is not needed. Both tables lie on a board of zeros, which `finish` leaves as it was.
#include "common.h"

#if SUMS
#include "fixed.h"
#else
#define WORDS 1
#endif

// A group gathers in so many slots of local memory. With few keys, each has several, so that items do
// not queue. With many, a slot goes to the first key that comes, as a frequent one will, and the others
// go straight to the table.
#define SLOTS 1024
#define BATCH (GROUP == 1 ? 1 : 4)

#if GROUP == 1
KB_INLINE uint addLocal(local uint* at, uint more) { return (*at += more) - more; }
KB_INLINE void raiseLocal(local uint* at, uint to) { *at = max(*at, to); }
KB_INLINE uint claim(local uint* at, uint tag) { return *at = *at ? *at : tag; }
#else
// Elsewhere a plain read beside atomics is a race.
#define PEEK(at) (NVIDIA ? *(volatile local uint*)(at) : 0)
#define addLocal atomic_add
KB_INLINE void raiseLocal(local uint* at, uint to) {
  if (to > PEEK(at)) atomic_max(at, to);
}
KB_INLINE uint claim(local uint* at, uint tag) {
  uint holder = PEEK(at);
  holder = holder ? holder : atomic_cmpxchg(at, 0, tag);
  return holder ? holder : tag;
}
#endif

KB_INLINE void raiseGlobal(global uint* at, uint to) {
  if (to > (NVIDIA || GROUP == 1 ? *(volatile global uint*)at : 0)) atomic_max(at, to);
}

// Greater for the more extreme. For floats it is never zero, which is left to say that a key has none.
KB_INLINE U rankOf(T x, U flip) { return (FLOATING ? min(keyOf(x), ONES - 1) : keyOf(x)) ^ (flip & ONES); }

KB_INLINE uint peakOf(T x, U flip) {
#if SUMS && FLOATING
  return exponentOf(x);
#else
  return rankOf(x, flip) >> 8 * (sizeof(U) - 4);
#endif
}

// Brings an element into its key's slot, or else into the table.
KB_INLINE void take(bool isSecond, T x, U flip, uint peak, bool isNear, local uint* near, global uint* far) {
#if SUMS
  if (isSecond) {
    Term term;
    toTerm(x, peak, &term);
    if (isNear) {
      ADD_TERM(near, SLOTS, term, addLocal)
    } else {
      ADD_TERM(far, 1, term, atomic_add)
    }
    return;
  }
#endif
  uint word = peakOf(x, flip);
  if (isSecond) word = word == peak ? (uint)rankOf(x, flip) : 0;
  if (isNear) {
    raiseLocal(near, word);
  } else {
    raiseGlobal(far, word);
  }
}

// `table` is what this pass fills. `tags` has each slot's key plus one, or with few keys its peak.
KB_INLINE void gather(bool isSecond, global const K* keys, global const T* x, ulong n, ulong span,
                      uint count, U flip, global const uint* peaks, global uint* table,
                      global uint* stray, local uint* tags, local uint* slots) {
  uint words = isSecond ? WORDS : 1;
  bool few = count <= SLOTS, hasPeaks = isSecond && (FLOATING || !SUMS);
  uint spread = few && GROUP > 1 ? min(5u, clz(max(count, 2u) - 1) - clz(SLOTS - 1u)) : 0;
  for (uint i = ME; i < SLOTS; i += GROUP) tags[i] = few && hasPeaks && i >> spread < count ? peaks[i >> spread] : 0;
  for (uint i = ME; i < words * SLOTS; i += GROUP) slots[i] = 0;
  SYNC;
  uint firstStray = 0, length = END - BEGIN;
  keys += BEGIN, x += BEGIN;
  for (uint at = 0; at < length; at += BATCH * GROUP) {
    K someKeys[BATCH];
    T values[BATCH];
    UNROLL for (int j = 0; j < BATCH; j++) {
      someKeys[j] = keys[min(at + j * GROUP + ME, length - 1)];
      values[j] = x[min(at + j * GROUP + ME, length - 1)];
    }
    UNROLL for (int j = 0; j < BATCH; j++) {
      uint i = at + j * GROUP + ME, key = someKeys[j];
      if ((ulong)someKeys[j] >= count) {
        firstStray = max(firstStray, ~(uint)min(BEGIN + i, (ulong)UINT_MAX - 1));
      } else if (i < length) {
        uint slot = few ? key << spread | (ME & ((1 << spread) - 1)) : key * 0x9E3779B1u / (UINT_MAX / SLOTS + 1);
        uint peak = !hasPeaks ? 0 : few ? tags[slot] : peaks[key];
        bool isNear = few || claim(tags + slot, key + 1) == key + 1;
        take(isSecond, values[j], flip, peak, isNear, slots + slot, table + (ulong)key * words);
      }
    }
  }
  if (firstStray) atomic_max(stray, firstStray);
  SYNC;
  for (uint i = ME; i < (few ? count : SLOTS); i += GROUP) {
    ulong key = few ? i : tags[i] - 1, carry = 0;
    for (uint w = 0; w < words; w++) {
      ulong sum = carry;
      for (uint copy = 0; copy < 1 << spread; copy++) {
        ulong word = slots[w * SLOTS + (i << spread) + copy];
        sum = SUMS && isSecond ? sum + word : max(sum, word);
      }
      carry = sum >> 32;
      if ((uint)sum != 0 && SUMS && isSecond) {
        carry += atomic_add(table + key * WORDS + w, (uint)sum) + (uint)sum < (uint)sum;
      } else if ((uint)sum != 0) {
        raiseGlobal(table + key, sum);
      }
    }
  }
}

// After the peaks comes the complement of the first index whose key is out of range, and then the words.
KERNEL findPeaks(global const K* keys, global const T* x, ulong n, ulong span, uint count, ulong flip,
                 global ulong* board) {
  local uint tags[SLOTS], slots[SLOTS];
  global uint* peaks = (global uint*)board;
  gather(false, keys, x, n, span, count, flip, 0, peaks, peaks + count, tags, slots);
}

KERNEL gatherWords(global const K* keys, global const T* x, ulong n, ulong span, uint count,
                   ulong flip, global ulong* board) {
  local uint tags[SLOTS], slots[WORDS * SLOTS];
  global uint* peaks = (global uint*)board;
  gather(true, keys, x, n, span, count, flip, peaks, peaks + count + 1, peaks + count, tags, slots);
}

kernel void finish(uint count, ulong flip, global ulong* board, global A* results, global uint* stray) {
  global uint* peaks = (global uint*)board;
  ulong key = get_global_id(0);
  if (key < count) {
    global uint* words = peaks + count + 1 + key * WORDS;
#if SUMS
    results[key] = sumOf(words, peaks[key]);
#else
    U rank = BYTES == 8 ? upsample(peaks[key], *words) : peaks[key];
    T none = FROM_BITS(INFINITE_BITS | (flip ? 0 : SIGN));
    results[key] = FLOATING && rank == 0 ? none : fromKey(rank ^ ((U)flip & ONES));
#endif
    for (int w = 0; w < WORDS; w++) words[w] = 0;
  }
  if (key == count) *stray = peaks[key];
  if (key <= count) peaks[key] = 0;
}
