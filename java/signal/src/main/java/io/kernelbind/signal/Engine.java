package io.kernelbind.signal;

import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.Scope;
import java.util.concurrent.ForkJoinTask;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The device of an {@link Fft} or a {@link Convolution}, with its plans and memory. */
final class Engine {
  /** Tables take at most one part in this many of the memory that they lie in. */
  private static final int TABLES_SHARE = 16;

  final Device device;
  final Shape shape;
  final Cache plans;
  private final String owner;

  /** {@code owner} is the name of the public class, for messages. */
  Engine(String owner, Device device, Shape shape) {
    this.owner = owner;
    this.device = device;
    this.shape = shape;
    // Makes each plan as old as its owner. It is never closed, since a call may outlast the cache.
    Scope scope = device.scope();
    plans = new Cache(() -> new Parts(this, scope), this::mostTableBytes);
  }

  static Engine on(String owner, @Nullable Device device) {
    if (device == null) {
      throw new IllegalArgumentException(owner + ".on: the device is null");
    }
    return new Engine(owner, device, Shape.of(device));
  }

  /** Checks an argument of a public method. */
  Operand operand(String method, String parameter, @Nullable Object array) {
    if (plans.isClosed()) {
      throw new IllegalStateException("%s.%s: the %1$s has been closed".formatted(owner, method));
    }
    return Operand.of(device, owner + "." + method + ": " + parameter, array);
  }

  DeviceArray<?> scratch(Precision precision, long numbers) {
    return device.allocateUninitialized(precision.arrayType, numbers);
  }

  /** Whether a call can take that many bytes at once. */
  boolean hasRoom(long bytes) {
    return bytes <= room();
  }

  /** Runs work that takes so many bytes in several steps, with a margin for its tables. */
  <T> T reserving(long bytes, Supplier<T> work) {
    return device.withReserve(withMargin(bytes), work);
  }

  void reserving(long bytes, Runnable work) {
    device.withReserve(withMargin(bytes), work);
  }

  private static long withMargin(long bytes) {
    return bytes + bytes / 3 + 4;
  }

  /** The bytes for each part of a call that has no room. Larger parts would be no faster. */
  long roomForPart() {
    return Math.min(room(), Math.min(1 << 28, Runtime.getRuntime().maxMemory() / 8));
  }

  /**
   * Leaves a margin for tables and for the pool's rounding. While others hold nearly all, a call
   * waits for its turn and is not cut into crumbs.
   */
  private long room() {
    long free = Math.max(device.memoryAvailable() / 4 * 3, device.memoryBudget() / 64);
    return Math.min(free, device.maxAllocation());
  }

  /**
   * A new array that lies where {@code input} does and joins its scope, and that {@code fill}
   * writes in full. That takes so many numbers of scratch, unless it goes in parts.
   */
  Object result(Operand input, long length, long scratch, Consumer<Operand> fill) {
    if (!(input.array() instanceof DeviceArray<?> onDevice)) {
      Operand result = input.with(input.newJavaArray(length));
      // As for a binding's method, a value that is returned to Java cannot wait for a batch's end.
      outsideBatch(() -> fill.accept(result));
      return result.array();
    }
    return reserving(
        (length + scratch) * input.precision().bytes,
        () -> {
          DeviceArray<?> result = scratch(input.precision(), length);
          try {
            fill.accept(input.with(result));
            return Scope.addBeside(onDevice, result);
          } catch (RuntimeException | Error e) {
            result.dispose();
            throw e;
          }
        });
  }

  /**
   * Runs on this thread as if it had no batch, as {@link Device#batch} promises for a task of the
   * JDK's. Java arrays of the batch that the work uses come down first.
   */
  static void outsideBatch(Runnable work) {
    ForkJoinTask.adapt(work).invoke();
  }

  /** The same for work with a result. */
  static <T> T outsideBatch(Supplier<T> work) {
    return ForkJoinTask.adapt(work::get).invoke();
  }

  private long mostTableBytes() {
    long heap = device.isIsolated() ? Runtime.getRuntime().maxMemory() : Long.MAX_VALUE;
    return Math.min(device.memoryBudget(), heap) / TABLES_SHARE;
  }
}
