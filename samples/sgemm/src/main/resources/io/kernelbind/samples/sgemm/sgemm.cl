// C = A B, with A of m x k and B of k x n, all row by row.
// A group of ITEMS_X x ITEMS_Y items makes one tile of C, and each item SHARE_X x SHARE_Y of its
// elements. The group walks along k in steps of DEPTH, and reads each strip of A and B once.

#define WIDTH (ITEMS_X * SHARE_X)
#define HEIGHT (ITEMS_Y * SHARE_Y)
#define ITEMS (ITEMS_X * ITEMS_Y)

kernel __attribute__((reqd_work_group_size(ITEMS_X, ITEMS_Y, 1)))
void multiply(int m, int k, int n, global const float* a, global const float* b, global float* c) {
  local float stripA[HEIGHT][DEPTH], stripB[DEPTH][WIDTH];
  int x = get_local_id(0), y = get_local_id(1), me = y * ITEMS_X + x;
  int left = get_group_id(0) * WIDTH, top = get_group_id(1) * HEIGHT;
  float sums[SHARE_Y][SHARE_X] = {{0}};

  for (int start = 0; start < k; start += DEPTH) {
    // Zeros stand in for whatever is past an edge, so any size will do.
    for (int first = 0; first < HEIGHT * DEPTH; first += ITEMS) {
      int i = (first + me) / DEPTH, p = (first + me) % DEPTH;
      if (i < HEIGHT) stripA[i][p] = top + i < m && start + p < k ? a[(top + i) * k + start + p] : 0;
    }
    for (int first = 0; first < DEPTH * WIDTH; first += ITEMS) {
      int p = (first + me) / WIDTH, j = (first + me) % WIDTH;
      if (p < DEPTH) stripB[p][j] = left + j < n && start + p < k ? b[(start + p) * n + left + j] : 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int p = 0; p < DEPTH; p++) {
#pragma unroll
      for (int i = 0; i < SHARE_Y; i++) {
#pragma unroll
        for (int j = 0; j < SHARE_X; j++) {
          sums[i][j] += stripA[y * SHARE_Y + i][p] * stripB[p][x * SHARE_X + j];
        }
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }

#pragma unroll
  for (int i = 0; i < SHARE_Y; i++) {
#pragma unroll
    for (int j = 0; j < SHARE_X; j++) {
      int row = top + y * SHARE_Y + i, column = left + x * SHARE_X + j;
      if (row < m && column < n) c[row * n + column] = sums[i][j];
    }
  }
}
