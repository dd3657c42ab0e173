package io.kernelbind.samples.benchmarks;

/** A contender's side of the tasks, in a worker. */
interface Library {
  /** The kernels that every contender runs. */
  String SOURCE =
      """
      kernel void twice(global const float *x, global float *y) {
        size_t i = get_global_id(0);
        y[i] = 2 * x[i];
      }

      // The two passes of an 8x8 DCT, over the range (column, row, block).
      kernel void rows(global float *mid, global const float *basis, global const int *pixels) {
        size_t column = get_global_id(0), row = get_global_id(1), block = 64 * get_global_id(2);
        float dot = 0;
        for (int i = 0; i < 8; i++) dot += basis[8 * row + i] * pixels[block + 8 * i + column];
        mid[block + 8 * row + column] = dot;
      }

      kernel void columns(global int *terms, global const float *basis, global const float *mid) {
        size_t column = get_global_id(0), row = get_global_id(1), block = 64 * get_global_id(2);
        float dot = 0;
        for (int i = 0; i < 8; i++) dot += mid[block + 8 * row + i] * basis[8 * column + i];
        terms[block + 8 * row + column] = (int) rint(dot);
      }
      """;

  /** The local size of {@code twice}. */
  int GROUP = 256;

  String deviceName();

  boolean isCpu();

  Trial open(Task task, int size);

  /** The most bytes that the library has had from the driver, or 0 if it does not say. */
  default long peakBytes() {
    return 0;
  }
}
