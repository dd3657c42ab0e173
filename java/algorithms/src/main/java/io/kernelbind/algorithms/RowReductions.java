package io.kernelbind.algorithms;

import static io.kernelbind.algorithms.Kernels.NONE;

import io.kernelbind.DeviceArray;
import io.kernelbind.Range;
import io.kernelbind.Source;
import java.util.List;
import java.util.function.Consumer;

/** The sum or the extreme of each row. The values of a long row's stretches are a row again. */
final class RowReductions {
  @Source(resource = "row-reduce.cl")
  interface Teams extends Kernels {
    void sums(
        Range range, Object x, int n, int span, long stretches, int team, int turns, Object sums);

    void extremes(
        Range range,
        Object x,
        int n,
        int span,
        long stretches,
        int team,
        int turns,
        long flip,
        int length,
        Object candidates,
        Object values,
        Object indices);
  }

  /** How rows of n are shared out. See the kernels. */
  private record Cut(Range range, int n, int span, long stretches, int team, int turns) {}

  /** An item should take at least so many elements, which also keeps its rounding errors small. */
  private static final int SHARE = 16;

  private final Programs programs;

  RowReductions(Programs programs) {
    this.programs = programs;
  }

  Object sums(Operand x) {
    return result(x, x.element().sum(), sums -> sum(x, sums));
  }

  Object extremes(Operand x, boolean greatest) {
    return result(x, x.element(), it -> extreme(x, x.row(), NONE, greatest, it, NONE));
  }

  Object indicesOfExtremes(Operand x, boolean greatest) {
    return result(x, Element.INT, it -> extreme(x, x.row(), NONE, greatest, NONE, it));
  }

  /** One launch is quicker with no batch. */
  private Object result(Operand x, Element element, Consumer<DeviceArray<?>> calls) {
    return x.row() > span(x.length())
        ? Results.ofBatch(programs, x, element, x.rows(), calls)
        : Results.of(programs, x, element, x.rows(), calls);
  }

  private void sum(Operand x, DeviceArray<?> sums) {
    Cut cut = cut(x.rows(), x.row());
    Element type = x.element().sum();
    try (var parts = cut.n > cut.span ? programs.scratch(type, cut.stretches) : null) {
      Object to = parts == null ? sums : parts;
      with(
          x,
          it ->
              it.sums(
                  cut.range, x.array(), cut.n, cut.span, cut.stretches, cut.team, cut.turns, to));
      if (parts != null) {
        sum(x.beside(parts, type), sums);
      }
    }
  }

  private void extreme(
      Operand x, long n, Object candidates, boolean greatest, Object values, Object indices) {
    Cut cut = cut(x.rows(), n);
    try (var parts = cut.n > cut.span ? programs.scratch(Element.INT, cut.stretches) : null) {
      with(
          x,
          it ->
              it.extremes(
                  cut.range,
                  x.array(),
                  cut.n,
                  cut.span,
                  cut.stretches,
                  cut.team,
                  cut.turns,
                  greatest ? -1 : 0,
                  (int) x.row(),
                  candidates,
                  parts == null ? values : NONE,
                  parts == null ? indices : parts));
      if (parts != null) {
        extreme(x, cut.stretches / x.rows(), parts, greatest, values, indices);
      }
    }
  }

  private Cut cut(long rows, long n) {
    int group = programs.shape.group;
    long span = span(rows * n);
    long stretch = Math.min(n, span);
    long stretches = rows * Shape.ceilDiv(n, span);
    int team = (int) Math.min(group, Long.highestOneBit(Shape.ceilDiv(stretch, SHARE / 2) | 1));
    int turns = (int) Math.max(1, (group == 1 ? 1L << 14 : SHARE) * team / stretch);
    Range range = programs.shape.range(Shape.ceilDiv(stretches, (long) turns * group / team));
    return new Cut(range, (int) n, (int) span, stretches, team, turns);
  }

  private long span(long elements) {
    long even = Shape.ceilDiv(elements, 8L * programs.device.computeUnits());
    return programs.shape == Shape.CPU
        ? 4096
        : Math.max(4096, Math.min(1 << 16, 2 * Long.highestOneBit(even)));
  }

  private void with(Operand x, Consumer<Teams> call) {
    programs.run(Teams.class, x, List.of("A", x.element().sum().inC), call);
  }
}
