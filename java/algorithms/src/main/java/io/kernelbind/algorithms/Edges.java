package io.kernelbind.algorithms;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;

/**
 * Bins of equal width for floats or doubles. Their edges are found with no rounding, and each is
 * then raised to the least element that is not below it. Immutable.
 */
final class Edges {
  /** The bounds are longs or finite doubles, and rise. */
  record Bins(Element element, int count, Number from, Number to) {}

  /** So many more bits are in a quotient, which gives it more than a double has. */
  private static final int GUARD_BITS = 80;

  final Bins bins;

  /** The bits of the edges, as floats or doubles. There is one more edge than there are bins. */
  final long[] table;

  /** An element's place in bins is {@code (x - table[0]) * scale + lead}, to within doubt. */
  final Number scale;

  final Number lead;
  final Number doubt;

  Edges(Bins bins) {
    this.bins = bins;
    double[] edges = edges(bins);
    boolean floats = bins.element == Element.FLOAT;
    table = new long[floats ? (edges.length + 1) / 2 : edges.length];
    for (int i = 0; i < edges.length; i++) {
      if (floats) {
        long bits = Integer.toUnsignedLong(Float.floatToRawIntBits(roundUp(edges[i])));
        table[i / 2] |= bits << (i % 2 * 32);
      } else {
        table[i] = Double.doubleToRawLongBits(edges[i]);
      }
    }
    BigDecimal from = exact(bins.from);
    BigDecimal width = exact(bins.to).subtract(from);
    double perUnit =
        BigDecimal.valueOf(bins.count).divide(width, MathContext.DECIMAL128).doubleValue();
    double first = floats ? roundUp(edges[0]) : edges[0];
    // The estimate has six roundings, and ten are allowed for. With an extreme scale it
    // also meets subnormal numbers, and is only a start.
    boolean extreme = Math.abs(Math.getExponent(perUnit)) > (floats ? 90 : 900);
    scale = element(perUnit);
    lead = element(exact(first).subtract(from).doubleValue() * perUnit);
    doubt = element(extreme ? 1 : 5.0 * bins.count * (floats ? Math.ulp(1f) : Math.ulp(1.0)));
  }

  static float roundUp(double bound) {
    float near = (float) bound;
    return near < bound ? Math.nextUp(near) : near;
  }

  private Number element(double value) {
    return bins.element == Element.FLOAT ? (Number) (float) value : (Number) value;
  }

  /** Works in whole multiples of a power of two. */
  private static double[] edges(Bins bins) {
    int unit = Math.min(lastBit(bins.from), lastBit(bins.to)) - GUARD_BITS;
    BigInteger count = BigInteger.valueOf(bins.count);
    BigInteger from = inUnits(bins.from, unit);
    BigInteger width = inUnits(bins.to, unit).subtract(from);
    BigInteger timesCount = from.multiply(count);
    double[] edges = new double[bins.count + 1];
    for (int i = 0; i < edges.length; i++) {
      BigInteger[] parts = timesCount.divideAndRemainder(count);
      edges[i] = roundUp(parts[1].signum() > 0 ? parts[0].add(BigInteger.ONE) : parts[0], unit);
      timesCount = timesCount.add(width);
    }
    return edges;
  }

  /** The least double that is not below {@code units} times 2 to the power of {@code unit}. */
  private static double roundUp(BigInteger units, int unit) {
    int dropped = Math.max(units.bitLength() - 53, Double.MIN_EXPONENT - 52 - unit);
    return Math.scalb((double) -units.negate().shiftRight(dropped).longValue(), unit + dropped);
  }

  /** A power of two of which the bound is a multiple that fits a long. */
  private static int lastBit(Number bound) {
    return bound instanceof Double value && value != 0 ? Math.getExponent(value) - 52 : 0;
  }

  private static BigInteger inUnits(Number bound, int unit) {
    int last = lastBit(bound);
    long whole =
        bound instanceof Double value ? (long) Math.scalb(value, -last) : bound.longValue();
    return BigInteger.valueOf(whole).shiftLeft(last - unit);
  }

  private static BigDecimal exact(Number bound) {
    return bound instanceof Double value
        ? new BigDecimal(value)
        : new BigDecimal(bound.longValue());
  }
}
