package io.kernelbind.signal;

/** Which way a transform goes. The inverse is the forward one between two conjugations. */
enum Direction {
  FORWARD(1),
  INVERSE(-1);

  /** The factor of the imaginary parts, before and after. */
  final int sign;

  Direction(int sign) {
    this.sign = sign;
  }

  /** The factor of the results of a transform of that length. */
  double scale(long length) {
    return this == FORWARD ? 1 : 1.0 / length;
  }
}
