package io.kernelbind.algorithms;

import io.kernelbind.Binding;
import io.kernelbind.Out;
import io.kernelbind.Range;
import io.kernelbind.Source;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.LongStream;

/** Sums and extremes. One kernel reduces each span, and Java combines the spans. */
final class Reductions {
  @Source(resource = "reduce.cl")
  interface Spans extends Binding {
    void sum(Range range, Object x, long n, long span, @Out long[] parts);

    void least(Range range, Object x, long n, long span, long flip, @Out long[] parts);

    void firstLeast(Range range, Object x, long n, long span, long flip, @Out long[] parts);

    /** A default method's result is right inside the caller's batch too. */
    default long[] collect(int length, Consumer<long[]> call) {
      long[] parts = new long[length];
      call.accept(parts);
      return parts;
    }
  }

  private final Programs programs;

  Reductions(Programs programs) {
    this.programs = programs;
  }

  Number sum(Operand x) {
    long[] parts = new long[0];
    if (x.length() > 0) {
      Shape.Grid grid = programs.shape.grid(programs.device, x);
      parts =
          collect(
              x,
              grid.groups(),
              (spans, into) -> spans.sum(grid.range(), x.array(), x.length(), grid.span(), into));
    }
    if (!x.element().isFloating()) {
      return LongStream.of(parts).sum();
    }
    boolean wide = sumType(programs, x.element()) == Element.DOUBLE;
    double sum = 0;
    for (long part : parts) {
      sum += wide ? Double.longBitsToDouble(part) : Float.intBitsToFloat((int) part);
    }
    return x.element() == Element.FLOAT ? (Number) (float) sum : (Number) sum;
  }

  Number extreme(Operand x, boolean greatest) {
    Shape.Grid grid = programs.shape.grid(programs.device, x.requireElements());
    long flip = greatest ? -1 : 0;
    long[] keys =
        collect(
            x,
            grid.groups(),
            (spans, into) ->
                spans.least(grid.range(), x.array(), x.length(), grid.span(), flip, into));
    return x.element().fromKey(keys[firstLeast(keys, 1)] ^ flip);
  }

  long indexOfExtreme(Operand x, boolean greatest) {
    Shape.Grid grid = programs.shape.grid(programs.device, x.requireElements());
    long flip = greatest ? -1 : 0;
    long[] pairs =
        collect(
            x,
            2 * grid.groups(),
            (spans, into) ->
                spans.firstLeast(grid.range(), x.array(), x.length(), grid.span(), flip, into));
    return pairs[firstLeast(pairs, 2) + 1];
  }

  /** A CPU adds long runs of floats one by one, which is accurate only in doubles. */
  static Element sumType(Programs programs, Element element) {
    boolean widen =
        element == Element.FLOAT
            && programs.shape == Shape.CPU
            && programs.device.extensions().contains("cl_khr_fp64");
    return widen ? Element.DOUBLE : element;
  }

  private long[] collect(Operand x, int length, BiConsumer<Spans, long[]> call) {
    Element sum = x.element().isFloating() ? sumType(programs, x.element()) : Element.LONG;
    List<String> defines =
        List.of("SUM", sum.isFloating() ? sum.inC : "ulong", "SUM_BITS", sum.bitsInC());
    return programs.with(
        Spans.class, x, defines, spans -> spans.collect(length, into -> call.accept(spans, into)));
  }

  private static int firstLeast(long[] keys, int step) {
    int best = 0;
    for (int i = step; i < keys.length; i += step) {
      best = Long.compareUnsigned(keys[i], keys[best]) < 0 ? i : best;
    }
    return best;
  }
}
