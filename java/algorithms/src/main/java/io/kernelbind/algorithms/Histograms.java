package io.kernelbind.algorithms;

import io.kernelbind.Arg;
import io.kernelbind.DeviceArray;
import io.kernelbind.Range;
import io.kernelbind.Source;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Counts elements in bins. */
final class Histograms {
  @Source(resource = "histogram.cl")
  interface EvenIntegers extends Kernels {
    void even(
        Range range,
        Object x,
        long n,
        long span,
        int bins,
        long from,
        long width,
        float scale,
        Object board,
        Arg counts);
  }

  @Source(resource = "histogram.cl")
  interface EvenFloating extends Kernels {
    void even(
        Range range,
        Object x,
        long n,
        long span,
        int bins,
        Object scale,
        Object lead,
        Object doubt,
        DeviceArray<long[]> edges,
        Object board,
        Arg counts);
  }

  /** Up to here, an estimate of the bin in floats is off by one at most. */
  static final int MOST_BINS = 1 << 20;

  private static final int LOCAL_BINS = 4096;
  private static final int GROUPS_PER_UNIT = 8;
  private static final int LEAST_SPAN = 8192;

  private final Programs programs;

  /** Most callers count in the same bins again and again. */
  private volatile @Nullable Edges latest;

  Histograms(Programs programs) {
    this.programs = programs;
  }

  long[] ofEachValue(Operand x) {
    if (x.element().bytes > 2) {
      throw x.invalid(
          "must be a DeviceArray of byte[], short[] or char[]; give bins and bounds for others");
    }
    int values = 1 << (8 * x.element().bytes);
    return even(x.unsigned(), values, 0L, (long) values);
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
        x.element() == Element.BYTE ? x.unsigned() : x,
        bins,
        (kernel, grid, board, counts) ->
            kernel.even(
                grid.range(),
                x.array(),
                x.length(),
                grid.span(),
                bins,
                from,
                width,
                scale,
                board,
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
        (kernel, grid, board, counts) ->
            programs.tables.lend(
                edges.table.length,
                table ->
                    kernel.even(
                        grid.range(),
                        x.array(),
                        x.length(),
                        grid.span(),
                        bins,
                        edges.scale,
                        edges.lead,
                        edges.doubt,
                        holding(table, edges),
                        board,
                        counts)));
  }

  private static DeviceArray<long[]> holding(Boards.Board board, Edges edges) {
    if (!edges.bins.equals(board.contents)) {
      board.words.write(0, edges.table, 0, edges.table.length);
      board.contents = edges.bins;
    }
    return board.words;
  }

  private interface Call<B> {
    void count(B kernel, Shape.Grid grid, Object board, Arg counts);
  }

  private <B extends Kernels> long[] count(Class<B> type, Operand x, int bins, Call<B> call) {
    long[] counts = new long[bins];
    if (x.length() == 0) {
      return counts;
    }
    Shape.Grid grid = programs.grid(x, GROUPS_PER_UNIT, LEAST_SPAN);
    return programs.with(
        type,
        x,
        List.of("LOCAL_BINS", LOCAL_BINS),
        kernel ->
            kernel.atOnce(
                () -> {
                  if (bins > LOCAL_BINS) {
                    call.count(kernel, grid, Kernels.NONE, Arg.out(counts));
                  } else {
                    programs.zeros.lend(
                        bins + 1,
                        board -> call.count(kernel, grid, board.words, Arg.uninitialized(counts)));
                  }
                  return counts;
                }));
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
