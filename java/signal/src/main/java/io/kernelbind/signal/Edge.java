package io.kernelbind.signal;

/**
 * What a convolution finds beyond the ends of {@code a b c d}. With the first five, the result has
 * the sizes of the input, as in {@code scipy.ndimage}.
 */
public enum Edge {
  /** {@code 0 0 | a b c d | 0 0} */
  ZERO(0),
  /** {@code a a | a b c d | d d} */
  NEAREST(1),
  /** {@code b a | a b c d | d c} */
  REFLECT(2),
  /** {@code c b | a b c d | c b} */
  MIRROR(3),
  /** {@code c d | a b c d | a b} */
  WRAP(4),
  /** Zeros, and a result wherever the weights touch the input: {@code n + k - 1} along an axis. */
  FULL(0),
  /** Nothing, and a result only where all the weights lie on the input: {@code n - k + 1}. */
  VALID(0);

  /** Its number in {@code rows.h}. */
  final int code;

  Edge(int code) {
    this.code = code;
  }

  /** The index that stands for {@code i} on an axis of {@code n} elements, or -1 for a zero. */
  long source(long i, long n) {
    return switch (this) {
      case ZERO, FULL, VALID -> i >= 0 && i < n ? i : -1;
      case NEAREST -> Math.max(0, Math.min(i, n - 1));
      case REFLECT -> Math.min(Math.floorMod(i, 2 * n), Math.floorMod(-1 - i, 2 * n));
      case MIRROR ->
          n == 1 ? 0 : Math.min(Math.floorMod(i, 2 * n - 2), Math.floorMod(-i, 2 * n - 2));
      case WRAP -> Math.floorMod(i, n);
    };
  }
}
