package io.kernelbind.algorithms;

import io.kernelbind.Binding;
import io.kernelbind.DeviceArray;
import io.kernelbind.Range;
import io.kernelbind.Source;
import java.util.List;

/** Counts elements in bins. */
final class Histograms {
  @Source(resource = "histogram.cl")
  interface Even extends Binding {
    /** For integers, {@code to} is the width of the whole range. */
    void even(
        Range range,
        Object x,
        long n,
        long span,
        int bins,
        Object from,
        Object to,
        Object scale,
        DeviceArray<long[]> counts);
  }

  @Source(resource = "histogram.cl")
  interface Digits extends Binding {
    void digits(
        Range range,
        Object x,
        long n,
        long span,
        long prefix,
        int shift,
        DeviceArray<long[]> counts);
  }

  /** Up to here, an estimate of the bin in floats is off by one at most. */
  static final int MOST_BINS = 1 << 20;

  private final Programs programs;

  Histograms(Programs programs) {
    this.programs = programs;
  }

  long[] even(Operand x, int bins, long from, long to) {
    if (x.element().isFloating()) {
      return even(x, bins, (double) from, (double) to);
    }
    check(x, bins, from < to, from, to);
    return even(
        x,
        bins,
        from,
        to - from,
        (float) (bins / ((to - from > 0) ? (double) (to - from) : (double) to - (double) from)));
  }

  long[] even(Operand x, int bins, double from, double to) {
    if (!x.element().isFloating()) {
      if (from != Math.rint(from) || to != Math.rint(to) || from < -0x1p63 || to >= 0x1p63) {
        throw x.invalid(
            "holds integers, so its bins need whole bounds, not " + from + " and " + to);
      }
      return even(x, bins, (long) from, (long) to);
    }
    double scale = bins / (to - from);
    if (x.element() == Element.DOUBLE) {
      check(x, bins, scale > 0 && Double.isFinite(scale), from, to);
      return even(x, bins, from, to, scale);
    }
    float width = roundUp(to) - roundUp(from);
    check(x, bins, scale > 0 && Float.isFinite((float) scale) && Float.isFinite(width), from, to);
    return even(x, bins, roundUp(from), roundUp(to), (float) scale);
  }

  /** Counts by the byte at {@code shift} the keys whose higher bytes are those of a prefix. */
  long[] digits(Operand x, long prefix, int shift) {
    return count(
        Digits.class,
        x,
        256,
        (kernel, grid, counts) ->
            kernel.digits(grid.range(), x.array(), x.length(), grid.span(), prefix, shift, counts));
  }

  private long[] even(Operand x, int bins, Object from, Object to, Object scale) {
    return count(
        Even.class,
        x,
        bins,
        (kernel, grid, counts) ->
            kernel.even(
                grid.range(), x.array(), x.length(), grid.span(), bins, from, to, scale, counts));
  }

  private interface Call<B> {
    void count(B kernel, Shape.Grid grid, DeviceArray<long[]> counts);
  }

  private <B extends Binding> long[] count(Class<B> type, Operand x, int bins, Call<B> call) {
    long[] result = new long[bins];
    if (x.length() > 0) {
      Shape.Grid grid = programs.shape.grid(programs.device, x, 6, 0);
      try (var counts = programs.device.allocateUninitialized(long[].class, bins)) {
        programs.batch(
            type,
            x,
            List.of(),
            kernel -> {
              counts.fill(0L);
              call.count(kernel, grid, counts);
              counts.read(result);
            });
      }
    }
    return result;
  }

  private static float roundUp(double bound) {
    float near = (float) bound;
    return near < bound ? Math.nextUp(near) : near;
  }

  private static void check(Operand x, int bins, boolean bounded, Object from, Object to) {
    if (bins < 1 || bins > MOST_BINS) {
      throw x.invalid("can be counted in 1 to " + MOST_BINS + " bins, not in " + bins);
    }
    if (!bounded) {
      throw x.invalid(
          "cannot be counted from %s to %s: the bounds must rise, by a finite width of its type"
              .formatted(from, to));
    }
  }
}
