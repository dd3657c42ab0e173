package io.kernelbind.signal;

import java.util.Arrays;

/** Convolution and correlation as plain sums. */
final class Definition {
  private Definition() {}

  /** For a batch {@code x} of those sizes. */
  static double[] apply(
      double[] x, int[] sizes, double[] weights, int[] reach, Edge edge, boolean convolve) {
    int[] out = new int[sizes.length];
    Arrays.setAll(
        out,
        axis ->
            sizes[axis]
                + (edge == Edge.FULL ? 1 : edge == Edge.VALID ? -1 : 0) * (reach[axis] - 1));
    int each = Numbers.product(out);
    int elements = Numbers.product(sizes);
    double[] y = new double[x.length / elements * each];
    for (int i = 0; i < y.length; i++) {
      for (int j = 0; j < weights.length; j++) {
        int source = i / each * elements;
        for (int axis = sizes.length - 1, restI = i, restJ = j, stride = 1;
            axis >= 0 && source >= 0;
            axis--) {
          int offset = offset(restJ % reach[axis], reach[axis], edge, convolve);
          int index = inside(restI % out[axis] + offset, sizes[axis], edge);
          source = index < 0 ? -1 : source + index * stride;
          restI /= out[axis];
          restJ /= reach[axis];
          stride *= sizes[axis];
        }
        y[i] += source < 0 ? 0 : weights[j] * x[source];
      }
    }
    return y;
  }

  /** Where weight j of k lies, from the index of the result. */
  private static int offset(int j, int k, Edge edge, boolean convolve) {
    return switch (edge) {
      case FULL -> convolve ? -j : j - (k - 1);
      case VALID -> convolve ? k - 1 - j : j;
      default -> convolve ? k / 2 - j : j - k / 2;
    };
  }

  private static int inside(int index, int n, Edge edge) {
    int i = index;
    while (i < 0 || i >= n) {
      switch (edge) {
        case NEAREST -> i = i < 0 ? 0 : n - 1;
        case REFLECT -> i = i < 0 ? -1 - i : 2 * n - 1 - i;
        case MIRROR -> i = n == 1 ? 0 : i < 0 ? -i : 2 * n - 2 - i;
        case WRAP -> i += i < 0 ? n : -n;
        default -> {
          return -1;
        }
      }
    }
    return i;
  }
}
