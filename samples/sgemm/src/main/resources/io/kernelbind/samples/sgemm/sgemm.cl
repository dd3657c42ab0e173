// C = A B, with A of m x k and B of k x n, all row by row.
// A group of SIDE x SIDE items makes one tile of C, and each item SHARE x SHARE of its elements.
// The group walks along k, and reads each strip of A and B from global memory once.

#define TILE (SIDE * SHARE)

kernel __attribute__((reqd_work_group_size(SIDE, SIDE, 1)))
void multiply(int m, int k, int n, global const float* a, global const float* b, global float* c) {
  local float stripA[TILE][SIDE], stripB[SIDE][TILE];
  int x = get_local_id(0), y = get_local_id(1);
  long left = get_group_id(0) * TILE, top = get_group_id(1) * TILE;

  float sums[SHARE][SHARE];
  for (int i = 0; i < SHARE; i++) {
    for (int j = 0; j < SHARE; j++) sums[i][j] = 0;
  }

  for (int start = 0; start < k; start += SIDE) {
    // Zeros stand in for whatever is past an edge, so any size will do.
    for (int i = 0; i < TILE; i += SIDE) {
      long row = top + y + i, column = left + x + i;
      stripA[y + i][x] = row < m && start + x < k ? a[row * k + start + x] : 0;
      stripB[y][x + i] = column < n && start + y < k ? b[(long)(start + y) * n + column] : 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int p = 0; p < SIDE; p++) {
#pragma unroll
      for (int i = 0; i < SHARE; i++) {
#pragma unroll
        for (int j = 0; j < SHARE; j++) {
          sums[i][j] += stripA[y * SHARE + i][p] * stripB[p][x * SHARE + j];
        }
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  for (int i = 0; i < SHARE; i++) {
    for (int j = 0; j < SHARE; j++) {
      long row = top + y * SHARE + i, column = left + x * SHARE + j;
      if (row < m && column < n) c[row * n + column] = sums[i][j];
    }
  }
}
