// What the kernels that correlate do at the ends of their input and their output.

// The constants of Edge.java.
enum { ZERO, NEAREST, REFLECT, MIRROR, WRAP };

// A GPU keeps a short vector in registers only if the loop over it is unrolled.
#if VECTOR <= 4
#define EDGE_LOOP UNROLL
#else
#define EDGE_LOOP KEEP_LOOP
#endif

// The index that stands for i on an axis of n elements, or -1 for a zero.
static long source(long i, long n, int edge) {
  if (i >= 0 && i < n) return i;
  if (edge == ZERO) return -1;
  if (edge == NEAREST || n == 1) return i < 0 ? 0 : n - 1;
  long period = edge == WRAP ? n : edge == REFLECT ? 2 * n : 2 * n - 2;
  i = i < -period || i >= period ? i % period : i;
  i += i < 0 ? period : 0;
  return i < n ? i : period - i - (edge == REFLECT);
}

// Writes as much of a vector at x as a row of that width holds, which is at least one element.
INLINE void store(vec v, global real* row, long x, int width) {
  if (ALIGNED_OUT) {
    *(global vec*)(row + x) = v;
  } else if (x + VECTOR <= width) {
    store_vec(v, 0, row + x);
  } else {
    real elements[VECTOR];
    store_vec(v, 0, elements);
    EDGE_LOOP for (int i = 0; i < VECTOR; i++) {
      if (x + i < width) row[x + i] = elements[i];
    }
  }
}
