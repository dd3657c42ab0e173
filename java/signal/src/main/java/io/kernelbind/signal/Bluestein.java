package io.kernelbind.signal;

import io.kernelbind.DeviceArray;
import io.kernelbind.Kernel;

/**
 * The plan for a length with a large prime factor. Since 2jk = j² + k² - (k - j)², a transform is a
 * convolution with a chirp, between two multiplications by it. That convolution may be padded to a
 * length with small factors.
 */
final class Bluestein implements Axis.Plan {
  /** Its tables are made in Java arrays. */
  private static final int LONGEST = 1 << 28;

  private final Engine engine;
  private final Axis axis;
  private final Axis padded;
  private final Kernel modulate;
  private final Object chirp;

  /** The spectrum of the chirp's conjugate. */
  private final Object filter;

  Bluestein(Axis axis, Parts parts) {
    if (axis.length() > LONGEST) {
      throw new IllegalArgumentException(
          "A length of %s has a prime factor above %s, and such a length may be at most %s"
              .formatted(axis.length(), Factors.LARGEST_PRIME, LONGEST));
    }
    this.engine = parts.engine;
    this.axis = axis;
    Precision precision = axis.precision();
    int n = (int) axis.length();
    int m = (int) paddedLength(n);
    padded = new Axis(precision, m, axis.stride());
    modulate = new Pointwise(precision).make(parts).kernel("modulate");
    double[] roots = new double[2 * n];
    double[] conjugates = new double[2 * m];
    for (int j = 0; j < n; j++) {
      long square = (long) j * j % (2L * n);
      int mirrored = (m - j) % m;
      roots[2 * j] = Roots.cos(square, 2L * n);
      roots[2 * j + 1] = -Roots.sin(square, 2L * n);
      conjugates[2 * j] = conjugates[2 * mirrored] = roots[2 * j];
      conjugates[2 * j + 1] = conjugates[2 * mirrored + 1] = -roots[2 * j + 1];
    }
    chirp = parts.table(precision, roots);
    Object spectrum = parts.table(precision, conjugates);
    engine.plans.with(
        new Axis(precision, m, 1), plan -> plan.run(spectrum, spectrum, m, Direction.FORWARD));
    filter = spectrum;
  }

  static long paddedLength(long length) {
    return Factors.roundUp(2 * length - 1);
  }

  @Override
  public void run(Object from, Object to, long elements, Direction direction) {
    long n = axis.length();
    long m = padded.length();
    long lines = elements / n;
    try (DeviceArray<?> work = engine.scratch(axis.precision(), 2 * lines * m)) {
      engine.plans.with(
          padded,
          plan -> {
            modulate(lines, from, n, direction.sign, chirp, work, m, 1, 1);
            plan.run(work, work, lines * m, Direction.FORWARD);
            modulate(lines, work, m, 1, filter, work, m, 1, 1);
            plan.run(work, work, lines * m, Direction.INVERSE);
            modulate(lines, work, m, 1, chirp, to, n, direction.sign, direction.scale(n));
          });
    }
  }

  private void modulate(
      long lines,
      Object from,
      long fromLength,
      int fromSign,
      Object factors,
      Object to,
      long toLength,
      int toSign,
      double scale) {
    Precision precision = axis.precision();
    long count = lines * toLength;
    modulate.call(
        engine.shape.range(count),
        count,
        from,
        to,
        factors,
        fromLength,
        toLength,
        axis.stride(),
        precision.scalar(fromSign),
        precision.scalar(toSign),
        precision.scalar(scale));
  }
}
