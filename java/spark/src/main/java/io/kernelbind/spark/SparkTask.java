package io.kernelbind.spark;

import io.kernelbind.Device;
import io.kernelbind.KernelbindException;
import io.kernelbind.Parallel;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.resource.ResourceInformation;
import org.apache.spark.util.TaskCompletionListener;

/**
 * The devices and the lifetime of the running Spark task. Only a task's own thread may call these
 * methods; elsewhere they throw {@link IllegalStateException}.
 */
public final class SparkTask {
  /** By the ids of the running tasks' attempts. */
  private static final Map<Long, Parallel> PARALLELS = new ConcurrentHashMap<>();

  static {
    // A descriptor cannot say that its module reads the class path.
    SparkTask.class.getModule().addReads(SparkTask.class.getClassLoader().getUnnamedModule());
  }

  private SparkTask() {}

  /**
   * Returns the GPUs that Spark assigned to the task as its resource {@code gpu}, or {@link
   * Device#best()} if it assigned none.
   *
   * @throws KernelbindException if OpenCL has no GPU for an assigned address
   */
  public static List<Device> devices() {
    List<String> assigned = assignedGpus();
    if (assigned.isEmpty()) {
      return List.of(Device.best());
    }
    List<Device> all = Device.all();
    var gpus =
        new GpuAddresses(
            all.stream()
                .filter(d -> d.kind() == Device.Kind.GPU)
                .map(GpuAddresses.Gpu::of)
                .toList(),
            settings().get(GpuAddresses.VENDOR, ""));
    return assigned.stream().map(gpus::deviceIndex).map(all::get).toList();
  }

  /** Returns the first of {@link #devices()}. */
  public static Device device() {
    return devices().get(0);
  }

  /**
   * Returns the task's one {@link Parallel}, which ends with the task, as does all that it keeps.
   * It is on the task's first GPU, or is {@link Parallel#best()} if Spark assigned none. Any thread
   * may then use it.
   */
  public static Parallel parallel() {
    long task = context().taskAttemptId();
    Parallel parallel = PARALLELS.get(task);
    if (parallel == null) {
      parallel = own(assignedGpus().isEmpty() ? Parallel.best() : Parallel.on(device()));
      PARALLELS.put(task, parallel);
      own(() -> PARALLELS.remove(task));
      parallel.device().ifPresent(SparkTask::keepReady);
    }
    return parallel;
  }

  private static void keepReady(Device device) {
    SparkBinding.PROGRAMS.hold(device, () -> Parallel.on(device)::close, linger());
  }

  /**
   * Closes an array, an image or anything else when the task ends, whether it succeeds, fails or is
   * killed. Closing it sooner does no harm, if it can be closed twice.
   *
   * @return the argument
   */
  public static <R extends AutoCloseable> R own(R resource) {
    if (resource == null) {
      throw new IllegalArgumentException("SparkTask.own: the resource is null");
    }
    TaskCompletionListener close =
        task -> {
          try {
            resource.close();
          } catch (Exception e) {
            throw new KernelbindException("cannot close " + resource + " at the task's end", e);
          }
        };
    context().addTaskCompletionListener(close);
    return resource;
  }

  private static List<String> assignedGpus() {
    ResourceInformation assigned = context().resourcesJMap().get("gpu");
    return assigned == null ? List.of() : List.of(assigned.addresses());
  }

  static TaskContext context() {
    TaskContext context = TaskContext.get();
    if (context == null) {
      throw new IllegalStateException(
          "This thread is not running a Spark task. Ask for a binding or a Parallel inside the"
              + " function given to map or mapPartitions, and use Device.bind or Parallel.on"
              + " elsewhere.");
    }
    return context;
  }

  static Duration linger() {
    return Duration.ofMillis(settings().getTimeAsMs("spark.kernelbind.linger", "10min"));
  }

  private static SparkConf settings() {
    return SparkEnv.get().conf();
  }
}
