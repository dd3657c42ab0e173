// Orders rows of up to TILE elements in local memory. A group takes as many whole rows as fit.
#include "common.h"

#define FIRST (get_group_id(0) * (TILE / n * n))
#define TAKEN ((uint)min(all - FIRST, (ulong)(TILE / n * n)))

// A stable merge sort of the elements' places, which go to and fro between the halves of `places`.
// Returns where they end up. With `flip` all ones, the greatest comes first.
KB_INLINE uint arrange(global const T* x, uint count, uint n, U flip, local U* keys,
                       local ushort* places) {
  for (uint i = ME; i < count; i += GROUP) {
    keys[i] = keyOf(x[i]) ^ flip;
    places[i] = i;
  }
  SYNC;
  uint side = 0;
  for (uint width = 1; width < n; width *= 2, side ^= TILE) {
    local ushort *from = places + side, *to = places + (side ^ TILE);
#if GROUP == 1
    for (uint row = 0; row < count; row += n) {
      for (uint i = row; i < row + n;) {
        uint left = i, middle = min(i + width, row + n), right = middle;
        uint end = min(middle + width, row + n);
        while (left < middle && right < end) {
          uint a = from[left], b = from[right], later = keys[b] < keys[a];
          to[i++] = later ? b : a;
          left += 1 - later;
          right += later;
        }
        while (left < middle) to[i++] = from[left++];
        while (right < end) to[i++] = from[right++];
      }
    }
#else
    // Each element finds by bisection how many of the other run come before it.
    for (uint i = ME; i < count; i += GROUP) {
      uint column = i % n, row = i - column, own = column & -width, other = own ^ width;
      uint start = min(other, n), low = start, high = min(other + width, n);
      U key = keys[from[i]];
      while (low < high) {
        uint middle = (low + high) / 2;
        U rival = keys[from[row + middle]];
        bool precedes = other < own ? rival <= key : rival < key;
        low = precedes ? middle + 1 : low;
        high = precedes ? high : middle;
      }
      to[i - (own & width) + (low - start)] = from[i];
    }
#endif
    SYNC;
  }
  return side;
}

#define PERMUTE(array, type)                                                                \
  for (uint i = ME; i < count; i += GROUP) ((local type*)cells)[i] = array[first + i];       \
  SYNC;                                                                                     \
  for (uint i = ME; i < count; i += GROUP) array[first + i] = ((local type*)cells)[order[i]]; \
  SYNC;

// `values` may be null.
KERNEL sortRows(global T* x, ulong all, uint n, global V* values) {
  local ulong cells[TILE];
  local ushort places[2 * TILE];
  ulong first = FIRST;
  uint count = TAKEN;
  local ushort* order = places + arrange(x + first, count, n, 0, (local U*)cells, places);
  PERMUTE(x, T)
  // Two slices of the same elements have been moved already.
  count = values && (global char*)values != (global char*)x ? count : 0;
  PERMUTE(values, V)
}

// Gives for each row the k elements at `ranks` of its order, or with no ranks the first k. Either of
// the results may be null.
KERNEL pick(global const T* x, ulong all, uint n, ulong flip, uint k, global const ulong* ranks,
            global T* values, global uint* indices) {
  local U keys[TILE];
  local ushort places[2 * TILE];
  ulong first = FIRST, to = get_group_id(0) * (TILE / n) * k;
  uint count = TAKEN;
  local ushort* order = places + arrange(x + first, count, n, flip, keys, places);
  for (ulong i = ME; i < (ulong)(count / n) * k; i += GROUP) {
    uint row = i / k * n, column = i % k, at = order[row + (ranks ? ranks[column] : column)];
    if (values) values[to + i] = x[first + at];
    if (indices) indices[to + i] = at - row;
  }
}
