// Correlates volumes with KZ x KY x KX weights, by the definition. An item sums ROWS vectors, one
// below the other, so each vector that it loads serves many weights.

// Loads start SHIFT elements early, at a multiple of VECTOR, and each row takes LOADS of them.
enum { LOADS = (SHIFT + KX + 2 * VECTOR - 2) / VECTOR };

// Small stencils are unrolled in full, so that their weights' places are constants.
#if KX <= 64
#define COLUMN_LOOP UNROLL
#else
#define COLUMN_LOOP KEEP_LOOP
#endif
#if KX * KY <= 64
#define ROW_LOOP UNROLL
#else
#define ROW_LOOP KEEP_LOOP
#endif

INLINE vec load(global const real* row, long x, int width, int edge, bool inside) {
  if (inside || (x >= 0 && x + VECTOR <= width)) {
    return ALIGNED_IN ? *(global const vec*)(row + x) : load_vec(0, row + x);
  }
  real elements[VECTOR];
  EDGE_LOOP for (int i = 0; i < VECTOR; i++) {
    long from = source(x + i, width, edge);
    elements[i] = from < 0 ? 0 : row[from];
  }
  return load_vec(0, elements);
}

// Adds what row `dy` of an item's input gives to each of its sums.
INLINE void add_row(vec* sums, global const real* weights, int dy, global const real* row, long x,
                    int width, int edge, bool inside) {
  vec low = load(row, x, width, edge, inside);
  COLUMN_LOOP for (int step = 0; step * VECTOR < SHIFT + KX; step++) {
    vec high = step + 1 < LOADS ? load(row, x + (step + 1) * VECTOR, width, edge, inside) : 0;
    real window[2 * VECTOR];
    store_vec(low, 0, window);
    store_vec(high, 1, window);
    UNROLL for (int r = 0; r < ROWS; r++) {
      int ky = dy - r;
      if (ky < 0 || ky >= KY) continue;
      UNROLL for (int i = 0; i < VECTOR; i++) {
        int kx = step * VECTOR + i - SHIFT;
        if (kx >= 0 && kx < KX) sums[r] += weights[ky * KX + kx] * load_vec(0, window + i);
      }
    }
    low = high;
  }
}

// Output (z, y, x) has its first weight on input (z - front, y - top, x - left). A work-group is
// 2^across_bits items wide, and its bands of ROWS rows run on through planes and volumes.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
       void stencil(global const real* restrict in, global real* restrict out,
                    global const real* restrict weights, long volumes, int edge, int across_bits,
                    int depth, int height, int width, int out_depth, int out_height, int out_width,
                    int front, int top, int left) {
  uint id = get_local_id(0), bands = (out_height - 1) / ROWS + 1;
  uint groups_across = ((out_width - 1) / VECTOR >> across_bits) + 1;
  ulong group = get_group_id(0), down = group / groups_across;
  ulong band = down * (GROUP >> across_bits) + (id >> across_bits), plane = band / bands;
  ulong volume = plane / out_depth;
  long out_x = (((group - down * groups_across) << across_bits) + (id & ((1 << across_bits) - 1))) * VECTOR;
  long out_y = (band - plane * bands) * ROWS, out_z = plane - volume * out_depth;
  if (out_x >= out_width || volume >= volumes) return;
#if MENDS
  bool sound = true;
  for (int r = 0; r < ROWS && out_y + r < out_height; r++) {
    global const real* there = out + (plane * out_height + out_y + r) * out_width + out_x;
    for (int i = 0; i < VECTOR && out_x + i < out_width; i++) sound &= isfinite(there[i]) != 0;
  }
  if (sound) return;
#endif

  long x = out_x - left - SHIFT, y = out_y - top;
  bool inside = x >= 0 && x + LOADS * VECTOR <= width && y >= 0 && y + ROWS + KY - 1 <= height;
  vec sums[ROWS];
  UNROLL for (int r = 0; r < ROWS; r++) sums[r] = 0;
  KEEP_LOOP for (int kz = 0; kz < KZ; kz++, weights += KY * KX) {
    long z = source(out_z - front + kz, depth, edge);
    if (z < 0) continue;
    global const real* image = in + (volume * depth + z) * height * width;
    if (inside) {
      ROW_LOOP for (int dy = 0; dy < ROWS + KY - 1; dy++) {
        add_row(sums, weights, dy, image + (y + dy) * width, x, width, edge, true);
      }
    } else {
      KEEP_LOOP for (int dy = 0; dy < ROWS + KY - 1; dy++) {
        long from = source(y + dy, height, edge);
        if (from >= 0) add_row(sums, weights, dy, image + from * width, x, width, edge, false);
      }
    }
  }

  UNROLL for (int r = 0; r < ROWS; r++) {
    if (out_y + r < out_height) {
      store(sums[r], out + (plane * out_height + out_y + r) * out_width, out_x, out_width);
    }
  }
}
