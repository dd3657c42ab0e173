package io.kernelbind.signal;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Arrays;

/** The Fourier transform by its definition, with about 30 digits. */
final class Exact {
  private static final MathContext DIGITS = new MathContext(40);
  private static final BigDecimal PI = new BigDecimal("3.141592653589793238462643383279502884197");

  /** A number as the sum of two doubles. */
  private record Pair(double high, double low) {
    static Pair of(BigDecimal value) {
      double high = value.doubleValue();
      return new Pair(high, value.subtract(new BigDecimal(high)).doubleValue());
    }

    Pair plus(Pair other) {
      double sum = high + other.high;
      double part = sum - high;
      double rest = (high - (sum - part)) + (other.high - part) + low + other.low;
      double rounded = sum + rest;
      return new Pair(rounded, rest - (rounded - sum));
    }

    Pair times(double factor) {
      double product = high * factor;
      return new Pair(product, Math.fma(high, factor, -product) + low * factor);
    }

    Pair times(Pair other) {
      return times(other.high).plus(times(other.low));
    }
  }

  private final int[] sizes;
  final int elements;

  /** Of each multiple of 1 / elements turns. */
  private final Pair[] cos;

  private final Pair[] sin;

  Exact(int... sizes) {
    this.sizes = sizes;
    elements = Arrays.stream(sizes).reduce(1, (a, b) -> a * b);
    BigDecimal angle = PI.add(PI).divide(BigDecimal.valueOf(elements), DIGITS);
    BigDecimal[] series = {BigDecimal.ZERO, BigDecimal.ZERO};
    BigDecimal term = BigDecimal.ONE;
    for (int i = 0; i < 80; i++) {
      series[i % 2] = series[i % 2].add(i % 4 < 2 ? term : term.negate(), DIGITS);
      term = term.multiply(angle).divide(BigDecimal.valueOf(i + 1), DIGITS);
    }
    Pair c = Pair.of(series[0]);
    Pair s = Pair.of(series[1]);
    cos = new Pair[elements];
    sin = new Pair[elements];
    cos[0] = new Pair(1, 0);
    sin[0] = new Pair(0, 0);
    for (int i = 1; i < elements; i++) {
      cos[i] = cos[i - 1].times(c).plus(sin[i - 1].times(s).times(-1));
      sin[i] = sin[i - 1].times(c).plus(cos[i - 1].times(s));
    }
  }

  /** One complex element of a transform. */
  record Bin(int index, Pair re, Pair im) {
    double squaredError(double[] found) {
      return Math.pow(found[2 * index] - re.high - re.low, 2)
          + Math.pow(found[2 * index + 1] - im.high - im.low, 2);
    }

    double squared() {
      return re.high * re.high + im.high * im.high;
    }
  }

  /** The element at an index of the forward transforms of a batch. */
  Bin bin(double[] z, int index) {
    int first = index - index % elements;
    long[] steps = new long[sizes.length];
    for (int axis = sizes.length - 1, rest = index; axis >= 0; rest /= sizes[axis--]) {
      steps[axis] = (long) (rest % sizes[axis]) * (elements / sizes[axis]);
    }
    var re = new Pair(0, 0);
    var im = new Pair(0, 0);
    for (int j = 0; j < elements; j++) {
      long phase = 0;
      for (int axis = sizes.length - 1, rest = j; axis >= 0; rest /= sizes[axis--]) {
        phase += rest % sizes[axis] * steps[axis];
      }
      int root = (int) (phase % elements);
      double x = z[2 * (first + j)];
      double y = z[2 * (first + j) + 1];
      re = re.plus(cos[root].times(x)).plus(sin[root].times(y));
      im = im.plus(cos[root].times(y)).plus(sin[root].times(-x));
    }
    return new Bin(index, re, im);
  }
}
