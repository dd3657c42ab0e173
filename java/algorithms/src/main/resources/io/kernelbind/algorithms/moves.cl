// What comes before and after the sort of a copy. An item takes one element of a result of `all`.
#include "common.h"

// `indices` gets each element's place in its row of n, unless it is null.
kernel void number(global const T* x, ulong all, ulong n, global T* copy, global uint* indices) {
  ulong i = get_global_id(0);
  if (i >= all) return;
  copy[i] = x[i];
  if (indices) indices[i] = n == all ? i : i % n;
}

kernel void atRanks(global const T* sorted, ulong all, ulong n, ulong k, global const ulong* ranks,
                    global T* values) {
  ulong i = get_global_id(0);
  if (i < all) values[i] = sorted[i / k * n + ranks[i % k]];
}

kernel void fromFlippedKeys(global const U* keys, ulong all, global T* values) {
  ulong i = get_global_id(0);
  if (i < all) values[i] = fromKey(keys[i] ^ ONES);
}
