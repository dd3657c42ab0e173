package io.kernelbind.spark;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.Program;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A serializable handle that a Spark task opens to get a binding.
 *
 * <p>Make it on the driver, which needs no OpenCL, and use it inside a task's function. The binding
 * is on the {@linkplain SparkTask#devices() task's devices}, and is disposed of when the task ends,
 * however it ends. An executor builds the program once, and keeps it until no task has opened it
 * for {@code spark.kernelbind.linger} (default {@code 10min}).
 *
 * <p>A handle is immutable and needs no closing. Only the thread of a task may open it; any thread
 * may then call the binding.
 *
 * @param <T> the interface to bind
 */
public final class SparkBinding<T extends Binding> implements Serializable {
  private static final long serialVersionUID = 1;
  static final KeptPrograms PROGRAMS = new KeptPrograms();

  /** What {@link #get()} has given to the tasks that are running. */
  private static final Map<Use, Binding> SHARED = new ConcurrentHashMap<>();

  private final Class<T> type;
  private final @Nullable ProgramSupplier program;
  private final UUID id = UUID.randomUUID();

  private SparkBinding(Class<T> type, @Nullable ProgramSupplier program) {
    if (type == null || !type.isInterface()) {
      throw new IllegalArgumentException("SparkBinding.of: " + type + " is not an interface");
    }
    this.type = type;
    this.program = program;
  }

  /** Returns a handle for an interface that has a {@link io.kernelbind.Source}. */
  public static <T extends Binding> SparkBinding<T> of(Class<T> type) {
    return new SparkBinding<>(type, null);
  }

  /** Returns a handle for an interface and a program, which is asked for on the executors. */
  public static <T extends Binding> SparkBinding<T> of(Class<T> type, ProgramSupplier program) {
    if (program == null) {
      throw new IllegalArgumentException("SparkBinding.of: the program is null");
    }
    return new SparkBinding<>(type, program);
  }

  /**
   * Returns a new binding, which may be disposed of before the task ends. Open one for a partition;
   * for each record, use {@link #get()}.
   *
   * @throws IllegalStateException outside a task
   */
  public T open() {
    List<Device> devices = SparkTask.devices();
    Program code = program == null ? Program.of(type) : program.get();
    PROGRAMS.keep(
        List.of(type, code, devices), () -> Device.bind(devices, type, code), SparkTask.linger());
    return SparkTask.own(Device.bind(devices, type, code));
  }

  /**
   * Returns the task's one binding of this handle, and opens it the first time. Leave its disposal
   * to the task.
   *
   * @throws IllegalStateException outside a task
   */
  public T get() {
    var use = new Use(id, SparkTask.context().taskAttemptId());
    Binding binding = SHARED.get(use);
    if (binding == null) {
      binding = open();
      SHARED.put(use, binding);
      SparkTask.own(() -> SHARED.remove(use));
    }
    return type.cast(binding);
  }

  /**
   * Drops the programs that this JVM keeps for later tasks, and all idle memory. With no binding or
   * array open, the OpenCL driver then holds nothing. Running tasks are not disturbed.
   */
  public static void trim() {
    PROGRAMS.clear();
    Device.all().forEach(Device::trim);
  }

  @Override
  public String toString() {
    return "SparkBinding<" + type.getName() + ">";
  }

  /** Gives a program on an executor. A lambda serves, if all that it captures is serializable. */
  @FunctionalInterface
  public interface ProgramSupplier extends Serializable {
    /** Returns the program. Its files and resources are looked up on the executor. */
    Program get();
  }

  private record Use(UUID handle, long task) {}
}
