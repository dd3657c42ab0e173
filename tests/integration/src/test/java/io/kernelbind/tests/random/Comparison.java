package io.kernelbind.tests.random;

import io.kernelbind.BuildException;
import io.kernelbind.Kernels;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Makes the same calls on the JVM and on a device, and throws an AssertionError if they differ. */
final class Comparison {
  /** The exceptions whose whole message a device knows. */
  private static final Set<Class<?>> WORDED =
      Set.of(
          ArrayIndexOutOfBoundsException.class,
          ArithmeticException.class,
          NegativeArraySizeException.class,
          IllegalStateException.class,
          IllegalArgumentException.class,
          AssertionError.class,
          Specimens.Trouble.class);

  /** The call has been refused, since too much of its memory cannot move in pieces. */
  static final class OverBudget extends RuntimeException {
    OverBudget(Throwable refusal) {
      super(refusal);
    }
  }

  final Reference reference;
  private final Kernels kernels;
  private final Tally tally;

  Comparison(Reference reference, Kernels kernels, Tally tally) {
    this.reference = reference;
    this.kernels = kernels;
    this.tally = tally;
  }

  /** Gives the items that fail. The device must throw what one of them does. */
  Set<Integer> call(String kernel, Grid grid, Supplier<Object[]> arguments) {
    Object[] expected = arguments.get();
    Object[] actual = arguments.get();
    Map<Integer, Throwable> failures = reference.run(kernel, grid, expected);
    try {
      kernels.kernel(kernel).call(grid.range(), actual);
      tally.calls++;
    } catch (BuildException e) {
      throw e;
    } catch (RuntimeException | Error thrown) {
      if (String.valueOf(thrown.getMessage()).contains("kernelbind.memory")) {
        throw new OverBudget(thrown);
      }
      tally.calls++;
      for (Map.Entry<Integer, Throwable> failure : failures.entrySet()) {
        if (names(thrown, failure.getKey(), grid) && isSame(failure.getValue(), thrown, kernel)) {
          tally.exceptions.merge(thrown.getClass().getSimpleName(), 1, Integer::sum);
          return failures.keySet();
        }
      }
      throw new AssertionError(
          "The device threw %s at %s, and the JVM %s"
              .formatted(thrown, frames(thrown, kernel), describe(failures, kernel)),
          thrown);
    }
    if (!failures.isEmpty()) {
      throw new AssertionError("Only the JVM threw: " + describe(failures, kernel));
    }
    for (int i = 0; i < expected.length; i++) {
      // Each number has a text of its own, but for the NaNs, whose payloads may differ.
      String wanted = Arrays.deepToString(new Object[] {expected[i]});
      String found = Arrays.deepToString(new Object[] {actual[i]});
      if (!wanted.equals(found)) {
        throw new AssertionError(
            "Argument %d differs.%nJVM:    %s%nDevice: %s".formatted(i, wanted, found));
      }
    }
    return Set.of();
  }

  private static boolean names(Throwable thrown, int item, Grid grid) {
    int x = grid.height() == 1 ? item : item % grid.width();
    int y = grid.height() == 1 ? 0 : item / grid.width();
    return Stream.of("item %d of", "item (%d, %d) of", "item (%d, %d, 0) of")
        .skip(y == 0 ? 0 : 1)
        .anyMatch(form -> String.valueOf(thrown.getMessage()).contains(form.formatted(x, y)));
  }

  private static boolean isSame(Throwable expected, Throwable actual, String kernel) {
    StackTraceElement[] trace = expected.getStackTrace();
    if (trace.length == 0) {
      // The JVM drops the message and the frames where its own hot code keeps failing.
      return expected.getClass() == actual.getClass();
    }
    boolean isWorded = WORDED.contains(expected.getClass()) && !trace[0].isNativeMethod();
    return expected.getClass() == actual.getClass()
        && frames(expected, kernel).equals(frames(actual, kernel))
        && (!isWorded || String.valueOf(actual.getMessage()).startsWith(expected.getMessage()));
  }

  /**
   * Those down to the kernel, but for the libraries', some of whose methods a device has built in.
   */
  private static List<String> frames(Throwable thrown, String kernel) {
    List<String> frames = new ArrayList<>();
    for (StackTraceElement frame : thrown.getStackTrace()) {
      if (frame.getClassName().matches("generated\\..*|.*\\.random\\..*")) {
        frames.add(
            "%s.%s(%s:%d)"
                .formatted(
                    frame.getClassName(),
                    frame.getMethodName(),
                    frame.getFileName(),
                    frame.getLineNumber()));
      }
      if (frame.getMethodName().equals(kernel)) {
        break;
      }
    }
    return frames;
  }

  private static List<String> describe(Map<Integer, Throwable> failures, String kernel) {
    return failures.entrySet().stream()
        .map(
            it ->
                "%n  item %d: %s at %s"
                    .formatted(it.getKey(), it.getValue(), frames(it.getValue(), kernel)))
        .toList();
  }
}
