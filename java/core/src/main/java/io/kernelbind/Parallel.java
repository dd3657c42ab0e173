package io.kernelbind;

import static io.kernelbind.internal.Checks.invalid;

import io.kernelbind.internal.Checks;
import io.kernelbind.internal.call.Batches;
import io.kernelbind.internal.call.Session;
import io.kernelbind.internal.jni.NativeLibrary;
import io.kernelbind.internal.memory.Region;
import io.kernelbind.internal.parallel.Loops;
import io.kernelbind.internal.parallel.OnDevice;
import io.kernelbind.internal.parallel.OnJvm;
import io.kernelbind.internal.parallel.Runner;
import io.kernelbind.internal.telemetry.Snapshot;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BinaryOperator;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.function.IntToDoubleFunction;
import java.util.function.IntToLongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Runs lambdas on a device, as a parallel stream would run them on the JVM.
 *
 * <pre>{@code parallel.forEach(y.length, i -> y[i] = a * x[i] + y[i]);}</pre>
 *
 * <p>What a lambda reads travels to the device with each call, and what it writes comes back. It
 * follows the rules of a {@link KernelMethod}: it throws what it would throw on the JVM, and what
 * cannot be translated is refused with a {@link BuildException}.
 *
 * <p>Any number of threads may use it at once. {@link #close} releases all that it holds.
 */
public final class Parallel implements AutoCloseable {
  private static final AtomicBoolean HAS_LOGGED = new AtomicBoolean();

  private final Shared shared;
  private final Runner runner;

  /** What it has in common with its {@link #fastMath} twin. */
  private static final class Shared {
    final @Nullable Device device;
    final Program loops;
    final List<Session> sessions = new CopyOnWriteArrayList<>();

    /** An array is equal only to itself. */
    final Map<Object, Kept> kept = new ConcurrentHashMap<>();

    @Nullable Parallel fast;
    volatile boolean isClosed;

    Shared(@Nullable Device device, UnaryOperator<Program> options) {
      this.device = device;
      this.loops = options.apply(Program.java(Loops.class));
    }

    @Nullable Region regionOf(Object array) {
      Kept found = kept.isEmpty() ? null : kept.get(array);
      return found == null ? null : found.region();
    }
  }

  private Parallel(Shared shared, boolean isFast) {
    this.shared = shared;
    if (shared.device == null) {
      this.runner = new OnJvm();
    } else {
      Program loops = shared.loops;
      Session session = (isFast ? loops.fastMath() : loops).open(shared.device, "Parallel");
      shared.sessions.add(session);
      this.runner = new OnDevice(session, shared::regionOf);
    }
  }

  /** Runs lambdas on this device. */
  public static Parallel on(Device device) {
    return on(device, UnaryOperator.identity());
  }

  /**
   * The same, with the options that a function gives their program, such as {@link
   * Program#deviceMath} or {@link Program#profiled}.
   */
  public static Parallel on(Device device, UnaryOperator<Program> options) {
    Checks.given(options, "the function");
    return new Parallel(new Shared(Checks.given(device, "the device"), options), false);
  }

  /**
   * Runs lambdas as plain Java, where a debugger and a coverage tool see them. It needs neither a
   * driver nor the native library.
   */
  public static Parallel onJvm() {
    return new Parallel(new Shared(null, UnaryOperator.identity()), false);
  }

  /** On {@link Device#best}, or on the JVM if there is no device. That is logged once. */
  public static Parallel best() {
    try {
      NativeLibrary.load();
    } catch (KernelbindException e) {
      return fallBack(String.valueOf(e.getMessage()));
    }
    return Device.all().isEmpty()
        ? fallBack("there is no OpenCL device. " + String.join(" ", Device.skipped()))
        : on(Device.best());
  }

  private static Parallel fallBack(String reason) {
    if (!HAS_LOGGED.getAndSet(true)) {
      System.getLogger("io.kernelbind")
          .log(System.Logger.Level.WARNING, "Parallel runs on the JVM: " + reason);
    }
    return onJvm();
  }

  /** Its device, or none if it runs on the JVM. */
  public Optional<Device> device() {
    return Optional.ofNullable(shared.device);
  }

  /** Runs the body for each number from zero to before the count. */
  public void forEach(int count, IntConsumer body) {
    check(body, count).loop(body, count);
  }

  /** Runs the body for each pair of numbers. The first varies fastest. */
  public void forEach(int width, int height, IntBiConsumer body) {
    check(body, Math.min(width, height)).loop(body, width, height);
  }

  /** Runs the body for each triple of numbers. The first varies fastest. */
  public void forEach(int width, int height, int depth, IntTriConsumer body) {
    check(body, Math.min(Math.min(width, height), depth)).loop(body, width, height, depth);
  }

  /**
   * Runs the body for each item of a range, which learns its ids and its group from {@link Item}.
   */
  public void forEach(Range range, Runnable body) {
    check(body, 0).run(Checks.given(range, "the range").encoded, body, null);
  }

  /** The same, with copies on the device in place of some arrays. The JVM asks for none. */
  public void forEach(Range range, Runnable body, Keeper keeper) {
    Checks.given(keeper, "the keeper");
    check(body, 0)
        .run(
            Checks.given(range, "the range").encoded,
            body,
            (array, path, isWritten) -> {
              DeviceArray<?> copy = keeper.copyOf(array, path, isWritten);
              return copy == null ? null : copy.slice.region();
            });
  }

  /**
   * Builds the code that {@link #forEach(Range, Runnable)} would run now, and runs nothing.
   *
   * @throws BuildException as that call would
   */
  public Limits limits(Runnable body) {
    return check(body, 0).limits(body);
  }

  /** The sum of so many values. One device adds them in the same order each time. */
  public double sum(int count, IntToDoubleFunction value) {
    double sum = 0;
    for (double part : (double[]) check(value, count).sums(count, value, false)) {
      sum += part;
    }
    return sum;
  }

  /** The sum of so many values, which wraps as Java's does. */
  public long sumLong(int count, IntToLongFunction value) {
    return LongStream.of((long[]) check(value, count).sums(count, value, true)).sum();
  }

  /**
   * Combines so many values in their order, by an associative function, grouped in the same way
   * each time. They are boxed primitives or records, all of the identity's class.
   */
  public <T> T reduce(int count, T identity, IntFunction<T> value, BinaryOperator<T> combine) {
    Class<?> type =
        MethodType.methodType(Checks.given(identity, "the identity").getClass())
            .unwrap()
            .returnType();
    if (!type.isPrimitive() && !type.isRecord()) {
      throw invalid(
          "Parallel.reduce: the identity is a %s; use a primitive or a record", type.getName());
    }
    Object folds =
        check(value, count).folds(count, type, value, Checks.given(combine, "the function"));
    T folded = identity;
    for (int index = 0; index < Array.getLength(folds); index++) {
      @SuppressWarnings("unchecked") // The array's elements are of the identity's class.
      T part = (T) Array.get(folds, index);
      folded = combine.apply(folded, part);
    }
    return folded;
  }

  /** As {@link Device#batch}: the calls are queued, and arrays stay on the device until it ends. */
  public void batch(Runnable calls) {
    check(calls, 0);
    if (shared.device == null) {
      calls.run();
    } else {
      shared.device.batch(calls);
    }
  }

  /**
   * Uploads an array of primitives, and keeps it on the device for all threads' calls. It then
   * moves only when the result is told to move it.
   *
   * @throws IllegalStateException if it is kept already
   */
  public Kept keep(Object array) {
    check(array, 0);
    if (!array.getClass().isArray() || array instanceof Object[]) {
      throw invalid(
          "Parallel.keep: %s is no array of primitives", array.getClass().getSimpleName());
    }
    var kept =
        new Kept(
            array,
            shared.device == null ? null : shared.device.upload(array),
            closed -> shared.kept.remove(array, closed));
    if (shared.kept.putIfAbsent(array, kept) != null || shared.isClosed) {
      kept.close();
      check(array, 0);
      throw new IllegalStateException("Parallel.keep: this array is kept already");
    }
    return kept;
  }

  /**
   * The same, with the arithmetic of {@link Program#fastMath}. The two share what is kept, their
   * profile, and their end.
   */
  public Parallel fastMath() {
    synchronized (shared) {
      check(this, 0);
      if (shared.fast == null) {
        // It ends with the first, which stands for both in a report of leaks.
        shared.fast = LeakWatch.exempt(() -> new Parallel(shared, true));
      }
      return shared.fast;
    }
  }

  /**
   * Finds out, with no data and no call, whether a lambda would be refused for calling a method. It
   * follows the code as far as the objects' classes are certain: where their types are final,
   * sealed or {@code exact}. It initialises the classes whose constants are read. On the JVM,
   * everything passes.
   *
   * @param exact classes to take as having no subclasses
   * @throws BuildException as that lambda's call would
   */
  public void verify(Method method, Set<Class<?>> exact) {
    check(method, 0).verify(method, Checks.given(exact, "the set of classes"));
  }

  /** Its calls so far, each under its lambda's method and line. On the JVM it is empty. */
  public Profile profile() {
    return new Profile(
        Snapshot.combine(shared.sessions.stream().map(it -> it.recorder.snapshot()).toList()));
  }

  /** Waits for its calls, and releases its code and all that it keeps. */
  @Override
  public void close() {
    synchronized (shared) {
      shared.isClosed = true;
    }
    shared.sessions.forEach(session -> Batches.nowOrAtEnd(session::dispose));
    shared.kept.values().forEach(Kept::close);
  }

  private Runner check(Object given, int count) {
    if (shared.isClosed) {
      throw new IllegalStateException("This Parallel has been closed");
    }
    Checks.given(given, "the argument");
    Checks.atLeast(0, count, "the count");
    return runner;
  }

  @Override
  public String toString() {
    return "Parallel on " + (shared.device == null ? "the JVM" : shared.device.name());
  }
}
