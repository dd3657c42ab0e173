// An 8x8 DCT in two passes, over the range (column, row, block).

__kernel void rows(__global float *out, __global float *basis, __global int *in) {
  size_t column = get_global_id(0), row = get_global_id(1), block = 64 * get_global_id(2);
  float sum = 0;
  for (int i = 0; i < 8; i++) sum += basis[8 * row + i] * in[block + 8 * i + column];
  out[block + 8 * row + column] = sum;
}

__kernel void columns(__global int *out, __global float *basis, __global float *in) {
  size_t column = get_global_id(0), row = get_global_id(1), block = 64 * get_global_id(2);
  float sum = 0;
  for (int i = 0; i < 8; i++) sum += in[block + 8 * row + i] * basis[8 * column + i];
  out[block + 8 * row + column] = (int) rint(sum);
}
