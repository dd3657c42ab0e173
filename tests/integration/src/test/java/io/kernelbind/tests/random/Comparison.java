package io.kernelbind.tests.random;

import io.kernelbind.BuildException;
import io.kernelbind.Device;
import io.kernelbind.Kernels;
import io.kernelbind.Parallel;
import io.kernelbind.Program;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes the same calls on the JVM and on a device, and throws an AssertionError if they differ. */
final class Comparison implements AutoCloseable {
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
  private final Class<?> forDevice;
  private final Tally tally;
  private @Nullable Kernels kernels;
  private @Nullable Parallel parallel;

  Comparison(Reference reference, Class<?> forDevice, Tally tally) {
    this.reference = reference;
    this.forDevice = forDevice;
    this.tally = tally;
  }

  /** Gives the items that fail. The device must throw what one of them does. */
  Set<Integer> call(String kernel, Grid grid, Supplier<Object[]> arguments) {
    Object[] expected = arguments.get();
    Object[] actual = arguments.get();
    Map<Integer, Throwable> failures = reference.run(kernel, grid, expected);
    Kernels loaded = kernels == null ? Device.best().load(Program.java(forDevice)) : kernels;
    kernels = loaded;
    Runnable call = () -> loaded.kernel(kernel).call(grid.range(), actual);
    return compare(call, kernel, item -> names(item, grid), failures, expected, actual);
  }

  /** The same for the lambda of a nested class. Its result counts as one more argument. */
  Set<Integer> call(String nested, Loop loop, int steps, Supplier<Object[]> arguments) {
    Object[] expected = arguments.get();
    Object[] actual = arguments.get();
    Map<Integer, Throwable> failures = new TreeMap<>();
    Object[] wanted = {loop.onJvm(lambda(reference.kernels, nested, expected), steps, failures)};
    Object[] found = new Object[1];
    Parallel open = parallel == null ? Parallel.on(Device.best()) : parallel;
    parallel = open;
    Runnable call = () -> found[0] = loop.onDevice(open, lambda(forDevice, nested, actual), steps);
    return compare(
        call, nested, loop::names, failures, with(expected, wanted), with(actual, found));
  }

  private static Object[] with(Object[] arguments, Object[] result) {
    Object[] all = Arrays.copyOf(arguments, arguments.length + 1);
    all[arguments.length] = result;
    return all;
  }

  private static Object lambda(Class<?> outer, String nested, Object[] arguments) {
    try {
      Class<?> type = outer.getClassLoader().loadClass(outer.getName() + "$" + nested);
      return Stream.of(type.getMethods())
          .filter(it -> it.getName().equals("lambda"))
          .findFirst()
          .orElseThrow()
          .invoke(null, arguments);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(nested, e);
    }
  }

  private Set<Integer> compare(
      Runnable call,
      String kernel,
      IntFunction<List<String>> names,
      Map<Integer, Throwable> failures,
      Object[] expected,
      Object[] actual) {
    try {
      call.run();
      tally.calls++;
    } catch (BuildException e) {
      throw e;
    } catch (RuntimeException | Error thrown) {
      if (String.valueOf(thrown.getMessage()).contains("kernelbind.memory")) {
        throw new OverBudget(thrown);
      }
      tally.calls++;
      for (Map.Entry<Integer, Throwable> failure : failures.entrySet()) {
        boolean isNamed =
            names.apply(failure.getKey()).stream()
                .anyMatch(String.valueOf(thrown.getMessage())::contains);
        if (isNamed && isSame(failure.getValue(), thrown, kernel)) {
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
        int from = Math.max(0, Arrays.mismatch(wanted.toCharArray(), found.toCharArray()) - 200);
        throw new AssertionError(
            "Argument %d differs.%nJVM:    %.600s%nDevice: %.600s"
                .formatted(i, wanted.substring(from), found.substring(from)));
      }
    }
    return Set.of();
  }

  private static List<String> names(int item, Grid grid) {
    int x = grid.height() == 1 ? item : item % grid.width();
    int y = grid.height() == 1 ? 0 : item / grid.width();
    return Stream.of("item %d of", "item (%d, %d) of", "item (%d, %d, 0) of")
        .skip(y == 0 ? 0 : 1)
        .map(form -> form.formatted(x, y))
        .toList();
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
      if (frame.getClassName().equals(Loop.class.getName())) {
        break;
      }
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

  @Override
  public void close() {
    if (kernels != null) {
      kernels.close();
    }
    if (parallel != null) {
      parallel.close();
    }
  }
}
