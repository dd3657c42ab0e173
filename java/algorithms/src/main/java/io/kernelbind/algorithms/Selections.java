package io.kernelbind.algorithms;

import io.kernelbind.Binding;
import io.kernelbind.BuildException;
import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.Diagnostic;
import io.kernelbind.Range;
import io.kernelbind.Source;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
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

  private static final Pattern LAMBDA =
      Pattern.compile("\\s*(?:(\\w+)|\\(\\s*(\\w+)\\s*\\))\\s*->\\s*([^{\\s].*)", Pattern.DOTALL);
  private static final List<String> AT_LEAST =
      List.of("NAME", "x", "PREDICATE", "keyOf(x) >= (U)kb_bound");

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
    Matcher lambda = LAMBDA.matcher(String.valueOf(predicate));
    if (!lambda.matches()) {
      throw x.invalid(
          "needs a test with one name and an expression, such as \"x -> x < 0.5f\", not \""
              + predicate
              + "\"");
    }
    String name = Objects.requireNonNullElse(lambda.group(1), lambda.group(2));
    // A define is one line, which a comment would cut short.
    String test = lambda.group(3).replaceAll("//.*", "").replaceAll("\\R", " ");
    List<String> defines = List.of("NAME", name, "PREDICATE", test);
    try {
      return onDevice(x, defines, on -> filter(on, defines, 0));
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
  private Object onDevice(Operand x, List<String> defines, Function<Operand, DeviceArray<?>> work) {
    if (x.array() instanceof DeviceArray) {
      return work.apply(x);
    }
    try (var on =
            programs.with(
                Filter.class, x, defines, filter -> filter.upload(programs.device, x.array()));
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
      return programs.with(
          Filter.class,
          x,
          AT_LEAST,
          filter ->
              filled(x, k, top -> filter.reverse(range, best, best.length(), filler, k, top)));
    }
  }

  private DeviceArray<?> filter(Operand x, List<String> defines, long bound) {
    return programs.with(
        Filter.class,
        x,
        defines,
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
