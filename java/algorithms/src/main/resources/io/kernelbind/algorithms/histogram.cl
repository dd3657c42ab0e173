// If there are at most LOCAL_BINS, each group counts in local memory, and `board` serves to add those
// counts up. Otherwise `counts` starts as zeros, and takes each element.
#include "common.h"
#include "tally.h"

// `bin` is an expression of `value`. What is in no bin gives `bins`.
#define HISTOGRAM(bin)                                                   \
  local uint ours[LOCAL_BINS];                                           \
  uint near = bins <= LOCAL_BINS ? bins : 0;                             \
  for (uint i = ME; i < near; i += GROUP) ours[i] = 0;                   \
  SYNC;                                                                  \
  if (near > 0) {                                                        \
    FOR_EACH(x, uint at = bin; if (at < bins) COUNT(ours + at);)         \
  } else {                                                               \
    for (ulong index = BEGIN + ME; index < END; index += GROUP) {        \
      T value = x[index];                                                \
      uint at = bin;                                                     \
      if (at < bins) add(counts + at, 1, n);                             \
    }                                                                    \
  }                                                                      \
  SYNC;                                                                  \
  if (near > 0) tally(ours, bins, n, board, counts);

#if FLOATING

// A bin begins at its element of `edges`. Reading those is slow, so an estimate decides unless it is
// within `doubt` of an edge. `lead` is the place of the first edge, in bins.
KB_INLINE uint binOf(T x, uint bins, T from, T to, T scale, T lead, T doubt, global const T* edges) {
  T place = (x - from) * scale + lead;
  // Adding so much leaves the nearest integer in the low bits, which is quicker than to convert.
  T offset = BYTES == 4 ? 0x1.8p23f : 0x1.8p52f, middle = place - 0.5f, whole = middle + offset;
  U guess = BITS(whole) - BITS(offset);
  if (guess < bins && fabs(middle - (whole - offset)) < 0.5f - doubt) return guess;
  if (!(x >= from && x < to)) return bins;
  uint bin = min((uint)place, bins - 1);
  while (x < edges[bin]) bin--;
  while (x >= edges[bin + 1]) bin++;
  return bin;
}

KERNEL even(global const T* x, ulong n, ulong span, uint bins, T scale, T lead, T doubt,
            global const ulong* table, global ulong* board, global ulong* counts) {
  global const T* edges = (global const T*)table;
  T from = edges[0], to = edges[bins];
  HISTOGRAM(binOf(value, bins, from, to, scale, lead, doubt, edges))
}

#else

// Whether a * b > c * d, in 128 bits.
KB_INLINE bool exceeds(ulong a, ulong b, ulong c, ulong d) {
  ulong high = mul_hi(a, b), other = mul_hi(c, d);
  return high != other ? high > other : a * b > c * d;
}

// Exactly (x - from) * bins / width. Division is slow, so it corrects an estimate.
KB_INLINE uint binOf(long x, uint bins, long from, ulong width, float scale) {
  ulong offset = (ulong)x - (ulong)from;
  if (offset >= width) return bins;
  if (width == bins) return offset;
  if (width <= UINT_MAX) {
    uint bin = (uint)offset * scale;
    long rest = (ulong)(uint)offset * bins - (ulong)bin * (uint)width;
    return bin - (rest < 0) + (rest >= (long)width);
  }
  uint bin = offset * scale;
  return bin - exceeds(bin, width, offset, bins) + !exceeds(bin + 1, width, offset, bins);
}

KERNEL even(global const T* x, ulong n, ulong span, uint bins, long from, ulong width, float scale,
            global ulong* board, global ulong* counts) {
  HISTOGRAM(!SIGNED && (long)value < 0 ? bins : binOf(value, bins, from, width, scale))
}

#endif
