package io.kernelbind.tuner;

import java.util.Random;
import java.util.function.IntToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** How far a float or double may be from the reference's: by a share of it, or by an amount. */
record Tolerance(double share, double amount) {
  private static final int SAMPLE = 4096;

  /** An element that is smaller than {@code usual} may be as far off as one of that size. */
  boolean allows(double actual, double expected, double usual) {
    double most = Math.max(amount, share * Math.max(usual, Math.abs(expected)));
    return Double.compare(actual, expected) == 0
        || (Double.isFinite(expected) && Math.abs(actual - expected) <= most);
  }

  /**
   * The size of an array's usual elements, whose rounding errors remain where they cancel. It is
   * the least of three quartiles: the lower of the distinct sizes and zero, which no number of
   * marks such as {@code Float.MAX_VALUE} raises, and the lower of those that are not zero and the
   * upper of all, which a few huge elements do not raise.
   */
  static double usualSize(int length, IntToDoubleFunction elements) {
    IntStream places =
        length <= SAMPLE ? IntStream.range(0, length) : new Random(1).ints(SAMPLE, 0, length);
    double[] sizes =
        DoubleStream.concat(DoubleStream.of(0), places.mapToDouble(elements))
            .filter(Double::isFinite)
            .map(Math::abs)
            .sorted()
            .toArray();
    double[] distinct = DoubleStream.of(sizes).distinct().toArray();
    int zeros = (int) DoubleStream.of(sizes).filter(size -> size == 0).count();
    int last = sizes.length - 1;
    int place = Math.min(zeros + (last - zeros) / 4, 3 * last / 4);
    return Math.min(distinct[(distinct.length - 1) / 4], sizes[place]);
  }
}
