package io.kernelbind.algorithms;

import io.kernelbind.Binding;
import io.kernelbind.BuildException;
import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.Diagnostic;
import io.kernelbind.Program;
import io.kernelbind.Range;
import io.kernelbind.Source;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.LongStream;

/**
 * Picks elements out: those that pass a test, or the greatest. A result lies where its input does.
 */
final class Selections {
  @Source(resource = "filter.cl")
  interface Filter extends Binding {
    void count(Range range, Object x, long n, long span, long bound, DeviceArray<long[]> counts);

    void compact(
        Range range,
        Object x,
        long n,
        long span,
        long bound,
        DeviceArray<long[]> counts,
        Object kept);

    void reverse(Range range, Object sorted, long n, Object filler, long k, Object top);

    /** A Java array of the caller's batch comes down before a default method runs. */
    default DeviceArray<?> upload(Device device, Object array) {
      return device.upload(array);
    }
  }

  private static final String KEEPS = "KB_INLINE bool keeps(T _, long index, ulong kb_bound)";
  private static final String AT_LEAST = "x -> keyOf(x) >= (U)kb_bound";

  /** So few are sorted in less time than another pass over the array would take. */
  private static final long FEW = 1 << 16;

  private final Programs programs;
  private final Histograms histograms;
  private final Sorts sorts;

  Selections(Programs programs, Histograms histograms, Sorts sorts) {
    this.programs = programs;
    this.histograms = histograms;
    this.sorts = sorts;
  }

  Object filter(Operand x, String predicate) {
    String test = String.valueOf(predicate);
    try {
      return onDevice(x, test, on -> filter(on, test, 0));
    } catch (BuildException e) {
      String why = e.diagnostics().stream().map(Diagnostic::message).findFirst().orElse(e.log());
      throw new IllegalArgumentException(
          x.label() + " cannot be tested by \"" + predicate + "\": " + why, e);
    }
  }

  Object topK(Operand x, int k) {
    if (k < 0 || k > x.length()) {
      throw x.invalid("has " + x.length() + " elements, and k is " + k);
    }
    return onDevice(x, AT_LEAST, on -> select(on, k));
  }

  /** A Java array goes up once for all passes, and its result comes down. */
  private Object onDevice(Operand x, String test, Function<Operand, DeviceArray<?>> work) {
    if (x.array() instanceof DeviceArray) {
      return work.apply(x);
    }
    try (var on = with(x, test, filter -> filter.upload(programs.device, x.array()));
        var result = work.apply(x.in(on))) {
      return result.read();
    }
  }

  /** Narrows down the key of the k-th greatest a byte at a time, and sorts what is above it. */
  private DeviceArray<?> select(Operand x, long k) {
    if (k == 0) {
      return programs.scratch(x.element(), 0);
    }
    long bound = 0;
    long above = 0;
    long candidates = x.length();
    for (int shift = 8 * x.element().bytes - 8;
        shift >= 0 && candidates > 2 * k + FEW;
        shift -= 8) {
      long[] counts = histograms.digits(x, bound, shift);
      int digit = 255;
      for (; digit > 0 && above + counts[digit] < k; digit--) {
        above += counts[digit];
      }
      bound |= (long) digit << shift;
      candidates = above + counts[digit];
    }
    // If there are still many, most equal the bound, and need no sorting.
    boolean tied = candidates > 2 * k + FEW;
    Number filler = x.element().fromKey(bound);
    try (var best =
        tied && above == 0
            ? programs.scratch(x.element(), 0)
            : filter(x, AT_LEAST, tied ? bound + 1 : bound)) {
      sorts.sort(x.in(best), null);
      Range range = Range.of(k).local(programs.shape.group).roundedUp();
      return with(
          x,
          AT_LEAST,
          filter ->
              filled(x, k, top -> filter.reverse(range, best, best.length(), filler, k, top)));
    }
  }

  private DeviceArray<?> filter(Operand x, String test, long bound) {
    return with(
        x,
        test,
        filter -> {
          if (x.length() == 0) {
            return programs.scratch(x.element(), 0);
          }
          Shape.Grid grid = programs.shape.grid(programs.device, x, 4, 0);
          try (var counts = programs.device.allocateUninitialized(long[].class, grid.groups())) {
            long[] each = new long[grid.groups()];
            programs.device.batch(
                () -> {
                  filter.count(grid.range(), x.array(), x.length(), grid.span(), bound, counts);
                  counts.read(each);
                });
            return filled(
                x,
                LongStream.of(each).sum(),
                kept ->
                    filter.compact(
                        grid.range(), x.array(), x.length(), grid.span(), bound, counts, kept));
          }
        });
  }

  private <R> R with(Operand x, String test, Function<Filter, R> work) {
    return programs.with(Filter.class, x, test, program -> tested(program, x, test), work);
  }

  private static Program tested(Program program, Operand x, String test) {
    try {
      return program.function(KEEPS, test);
    } catch (IllegalArgumentException e) {
      throw x.invalid("needs a test such as \"x -> x < 0.5f\", but " + e.getMessage());
    }
  }

  private DeviceArray<?> filled(Operand like, long length, Consumer<DeviceArray<?>> fill) {
    DeviceArray<?> result = programs.scratch(like.element(), length);
    try {
      fill.accept(result);
      return result;
    } catch (RuntimeException | Error e) {
      result.dispose();
      throw e;
    }
  }
}
