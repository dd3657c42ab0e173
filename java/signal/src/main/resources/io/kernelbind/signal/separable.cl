// Correlates planes with KY weights down their columns, and then with KX along their rows. What lies
// between stays in local memory. A work-group has ROWS x COLUMNS results, and an item for each column
// that they need.

// The vectors in a row of the tile, and those that one vector of results needs.
enum { ACROSS = GROUP / VECTOR, LOADS = (KX + 2 * VECTOR - 2) / VECTOR };

// Output (y, x) has its first weight on input (y - top, x - left).
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
       void separable(global const real* restrict in, global real* restrict out,
                      global const real* restrict weights, int edge, int height, int width,
                      int out_height, int out_width, int top, int left) {
  local long starts[ROWS + KY - 1];
  local vec tile[ROWS * ACROSS];
  uint id = get_local_id(0), bands = (out_height - 1) / ROWS + 1, strips = (out_width - 1) / COLUMNS + 1;
  ulong group = get_group_id(0), band = group / strips, plane = band / bands;
  long out_x = (group - band * strips) * COLUMNS, out_y = (band - plane * bands) * ROWS;
  if (id < ROWS + KY - 1) starts[id] = source(out_y - top + id, height, edge) * width;
  long x = source(out_x - left + id, width, edge);
  barrier(CLK_LOCAL_MEM_FENCE);

  global const real* column = in + plane * height * width + (x < 0 ? 0 : x);
  real sums[ROWS];
  UNROLL for (int r = 0; r < ROWS; r++) sums[r] = 0;
  UNROLL for (int dy = 0; dy < ROWS + KY - 1; dy++) {
    long start = starts[dy];
    real value = start < 0 ? 0 : column[start];
    UNROLL for (int r = 0; r < ROWS; r++) {
      if (dy >= r && dy - r < KY) sums[r] += weights[dy - r] * value;
    }
  }
  UNROLL for (int r = 0; r < ROWS; r++) ((local real*)tile)[r * GROUP + id] = x < 0 ? 0 : sums[r];
  barrier(CLK_LOCAL_MEM_FENCE);

  uint first = id % ACROSS * VECTOR;
  if (first >= COLUMNS || out_x + first >= out_width) return;
  KEEP_LOOP for (int turn = 0; turn < ROWS / VECTOR; turn++) {
    uint r = turn * VECTOR + id / ACROSS;
    real window[LOADS * VECTOR];
    UNROLL for (int i = 0; i < LOADS; i++) store_vec(tile[turn * GROUP + id + i], i, window);
    vec sum = 0;
    UNROLL for (int kx = 0; kx < KX; kx++) sum += weights[KY + kx] * load_vec(0, window + kx);
    if (out_y + r < out_height) {
      store(sum, out + (plane * out_height + out_y + r) * out_width, out_x + first, out_width);
    }
  }
}
