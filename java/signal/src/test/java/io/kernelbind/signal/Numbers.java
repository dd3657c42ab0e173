package io.kernelbind.signal;

import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;

/** Arrays of either precision, for tests. */
final class Numbers {
  private Numbers() {}

  /** From -1 to 1, and exact in that precision. */
  static double[] random(Random random, Precision precision, int length) {
    return widen(precision.array(random.doubles(length, -1, 1).toArray()));
  }

  /** A copy in that precision. */
  static Object in(Precision precision, double[] values) {
    return precision.array(values.clone());
  }

  static double[] widen(Object array) {
    return array instanceof float[] floats
        ? IntStream.range(0, floats.length).mapToDouble(i -> floats[i]).toArray()
        : (double[]) array;
  }

  static int product(int... sizes) {
    return Arrays.stream(sizes).reduce(1, (a, b) -> a * b);
  }

  /** The length of the difference over that of what is expected. */
  static double error(Object found, double[] expected) {
    double[] values = widen(found);
    if (values.length != expected.length) {
      throw new AssertionError(values.length + " numbers in place of " + expected.length);
    }
    double difference = 0;
    double total = Double.MIN_NORMAL;
    for (int i = 0; i < values.length; i++) {
      difference += (values[i] - expected[i]) * (values[i] - expected[i]);
      total += expected[i] * expected[i];
    }
    return Math.sqrt(difference / total);
  }
}
