package io.kernelbind.spark;

import io.kernelbind.Device;
import io.kernelbind.KernelbindException;
import java.time.Duration;
import java.util.List;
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
  private SparkTask() {}

  /**
   * Returns the GPUs that Spark assigned to the task as its resource {@code gpu}, or {@link
   * Device#best()} if it assigned none.
   *
   * @throws KernelbindException if OpenCL has no GPU for an assigned address
   */
  public static List<Device> devices() {
    ResourceInformation assigned = context().resourcesJMap().get("gpu");
    if (assigned == null || assigned.addresses().length == 0) {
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
    return List.of(assigned.addresses()).stream().map(gpus::deviceIndex).map(all::get).toList();
  }

  /** Returns the first of {@link #devices()}. */
  public static Device device() {
    return devices().get(0);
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

  static TaskContext context() {
    TaskContext context = TaskContext.get();
    if (context == null) {
      throw new IllegalStateException(
          "This thread is not running a Spark task. Open a SparkBinding inside the function given"
              + " to map or mapPartitions, and use Device.bind elsewhere.");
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
