package io.kernelbind.algorithms;

import io.kernelbind.Arg;
import io.kernelbind.BuildException;
import io.kernelbind.DeviceArray;
import io.kernelbind.Diagnostic;
import io.kernelbind.Program;
import io.kernelbind.Range;
import io.kernelbind.Source;
import java.util.function.Function;
import java.util.stream.LongStream;

/** Keeps the elements that pass a test. */
final class Filters {
  @Source(resource = "filter.cl")
  interface TwoPasses extends Kernels {
    void count(Range range, Object x, long n, long span, DeviceArray<long[]> counts);

    void compact(Range range, Object x, long n, long span, DeviceArray<long[]> counts, Object kept);
  }

  @Source(resource = "filter.cl")
  interface OnePass extends Kernels {
    void filterOnce(
        Range range, Object x, long n, DeviceArray<long[]> board, int mark, Object kept, Arg count);
  }

  private static final String KEEPS = "KB_INLINE bool keeps(T _, long index)";

  /** A result may hold so many times the memory that it needs, rather than be copied. */
  private static final int MOST_SLACK = 4;

  /** The loads of 16 bytes that each item makes for a tile, as in the kernels. */
  private static final int PACKS = 4;

  private final Programs programs;

  Filters(Programs programs) {
    this.programs = programs;
  }

  Object filter(Operand x, String predicate) {
    String test = String.valueOf(predicate);
    // One pass counts in 32 bits, and needs room for all elements, and perhaps for a copy of some.
    boolean once =
        programs.mayWait
            && x.length() <= Integer.MAX_VALUE
            && x.bytes() < programs.device.memoryAvailable() / 4;
    try {
      return once
          ? with(OnePass.class, x, test, it -> inOnePass(it, x))
          : with(TwoPasses.class, x, test, it -> inTwoPasses(it, x));
    } catch (BuildException e) {
      String why = e.diagnostics().stream().map(Diagnostic::message).findFirst().orElse(e.log());
      throw new IllegalArgumentException(
          x.label() + " cannot be tested by \"" + predicate + "\": " + why, e);
    }
  }

  private Object inOnePass(OnePass pass, Operand x) {
    long tiles = Shape.ceilDiv(x.bytes(), 16L * programs.shape.group * PACKS);
    Range range = programs.shape.range(tiles);
    long[] count = {0};
    Arg written = Arg.uninitialized(count);
    return Results.from(
        x,
        programs.scratch(x.element(), x.length()),
        all -> {
          programs.marked.lend(
              tiles,
              board ->
                  pass.filterOnce(
                      range, x.array(), x.length(), board.words, board.mark, all, written));
          boolean isWasteful = x.isOnDevice() && count[0] * MOST_SLACK < x.length();
          return isWasteful ? moved(all.truncate(count[0])) : all.truncate(count[0]);
        });
  }

  private static <A> DeviceArray<A> moved(DeviceArray<A> from) {
    DeviceArray<A> to = from.device().allocateUninitialized(from.type(), from.length());
    try (from) {
      from.copyTo(to);
      return to;
    } catch (RuntimeException | Error e) {
      to.dispose();
      throw e;
    }
  }

  private Object inTwoPasses(TwoPasses passes, Operand x) {
    if (x.length() == 0) {
      return Results.of(programs, x, x.element(), 0, none -> {});
    }
    Shape.Grid grid = programs.grid(x, 4, 0);
    long[] each = new long[grid.groups()];
    // A Java array goes up once for both.
    try (var uploaded = x.isOnDevice() ? null : programs.device.upload(x.array());
        var counts = programs.device.allocateUninitialized(long[].class, each.length)) {
      Object input = uploaded == null ? x.array() : uploaded;
      programs.device.batch(
          () -> {
            passes.count(grid.range(), input, x.length(), grid.span(), counts);
            counts.read(each);
          });
      long length = LongStream.of(each).sum();
      programs.requireRoom(x, x.bytes() + length * x.element().bytes);
      return Results.of(
          programs,
          x,
          x.element(),
          length,
          kept -> passes.compact(grid.range(), input, x.length(), grid.span(), counts, kept));
    }
  }

  private <B extends Kernels> Object with(
      Class<B> type, Operand x, String test, Function<B, Object> work) {
    return programs.with(
        type,
        x,
        test,
        program -> tested(program, x, test).define("ONE_PASS", type == OnePass.class),
        kernels ->
            kernels.atOnce(() -> programs.reserving(2 * x.bytes(), () -> work.apply(kernels))));
  }

  private static Program tested(Program program, Operand x, String test) {
    try {
      return program.function(KEEPS, test);
    } catch (IllegalArgumentException e) {
      throw x.invalid("needs a test such as \"x -> x < 0.5f\", but " + e.getMessage());
    }
  }
}
