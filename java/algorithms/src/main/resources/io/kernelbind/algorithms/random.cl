// Each item writes one block of the stream that DRAW gives, which is BLOCK elements.
#include <kernelbind/random.h>
#include "common.h"

kernel void fill(global T* x, ulong n, ulong seed) {
  ulong block = get_global_id(0), first = block * BLOCK;
  JOIN(T, BLOCK) values = JOIN(as_, JOIN(T, BLOCK))(DRAW(seed, block));
  if (first + BLOCK <= n) {
    JOIN(vstore, BLOCK)(values, block, x);
  } else if (first < n) {
    T last[BLOCK];
    JOIN(vstore, BLOCK)(values, 0, last);
    for (int i = 0; first + i < n; i++) x[first + i] = last[i];
  }
}
