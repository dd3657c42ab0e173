package io.kernelbind.algorithms;

import io.kernelbind.Binding;
import io.kernelbind.DeviceArray;
import io.kernelbind.Range;
import io.kernelbind.Source;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Counts elements in bins. */
final class Histograms {
  @Source(resource = "histogram.cl")
  interface EvenIntegers extends Binding {
    void even(
        Range range,
        Object x,
        long n,
        long span,
        int bins,
        long from,
        long width,
        float scale,
        DeviceArray<long[]> counts);
  }

  @Source(resource = "histogram.cl")
  interface EvenFloating extends Binding {
    void even(
        Range range,
        Object x,
        long n,
        long span,
        int bins,
        Object scale,
        Object lead,
        Object doubt,
        Object edges,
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

  /** Most callers count in the same bins again and again. */
  private volatile @Nullable Edges latest;

  Histograms(Programs programs) {
    this.programs = programs;
  }

  long[] even(Operand x, int bins, long from, long to) {
    if (x.element().isFloating()) {
      return floating(x, bins, from, to);
    }
    check(x, bins, from < to, from, to);
    long width = to - from;
    float scale = (float) (bins / (width > 0 ? (double) width : (double) to - (double) from));
    return count(
        EvenIntegers.class,
        x,
        bins,
        (kernel, grid, counts) ->
            kernel.even(
                grid.range(),
                x.array(),
                x.length(),
                grid.span(),
                bins,
                from,
                width,
                scale,
                counts));
  }

  long[] even(Operand x, int bins, double from, double to) {
    if (x.element().isFloating()) {
      return floating(x, bins, from, to);
    }
    if (from != Math.rint(from) || to != Math.rint(to) || from < -0x1p63 || to >= 0x1p63) {
      throw x.invalid("holds integers, so its bins need whole bounds, not " + from + " and " + to);
    }
    return even(x, bins, (long) from, (long) to);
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

  private long[] floating(Operand x, int bins, Number from, Number to) {
    double scale = bins / (to.doubleValue() - from.doubleValue());
    boolean finite =
        x.element() == Element.DOUBLE
            ? Double.isFinite(scale)
            : Float.isFinite((float) scale)
                && Float.isFinite(
                    Edges.roundUp(to.doubleValue()) - Edges.roundUp(from.doubleValue()));
    check(x, bins, scale > 0 && finite, from, to);
    var wanted = new Edges.Bins(x.element(), bins, from, to);
    Edges known = latest;
    Edges edges = known != null && known.bins.equals(wanted) ? known : new Edges(wanted);
    latest = edges;
    return count(
        EvenFloating.class,
        x,
        bins,
        (kernel, grid, counts) ->
            kernel.even(
                grid.range(),
                x.array(),
                x.length(),
                grid.span(),
                bins,
                edges.scale,
                edges.lead,
                edges.doubt,
                edges.table,
                counts));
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
