package io.kernelbind.spark;

import static java.util.stream.Collectors.joining;

import io.kernelbind.Device;
import io.kernelbind.KernelbindException;
import java.util.List;
import java.util.Locale;

/**
 * Finds the GPU behind one of Spark's addresses. An address is an index in one vendor's own
 * numbering, such as that of {@code nvidia-smi}, and does not say which vendor.
 */
final class GpuAddresses {
  static final String VENDOR = "spark.executor.resource.gpu.vendor";

  private final List<Gpu> all;
  private final List<Gpu> scheduled;

  /** {@code domain} is the value of {@link #VENDOR}, such as {@code nvidia.com}, or is empty. */
  GpuAddresses(List<Gpu> all, String domain) {
    this.all = all;
    if (!domain.isEmpty()) {
      scheduled = all.stream().filter(gpu -> gpu.isOf(domain)).toList();
      return;
    }
    boolean anyDiscrete = all.stream().anyMatch(Gpu::discrete);
    scheduled = all.stream().filter(gpu -> gpu.discrete() == anyDiscrete).toList();
    if (scheduled.stream().map(Gpu::maker).distinct().count() > 1) {
      throw failure(
          "Spark's GPU addresses could be those of several vendors. Set "
              + VENDOR
              + ", for example to nvidia.com.");
    }
  }

  /** Returns the place in {@link Device#all()} of the GPU with this address. */
  int deviceIndex(String address) {
    if (!address.matches("\\d{1,9}")) {
      throw failure(
          "Spark assigned the GPU '"
              + address
              + "', which is not an index. Have the discovery script print indices.");
    }
    int wanted = Integer.parseInt(address);
    for (Gpu gpu : scheduled) {
      if (gpu.vendorIndex() == wanted) {
        return gpu.deviceIndex();
      }
    }
    throw failure(
        "Spark assigned the GPU "
            + address
            + ", which OpenCL does not offer on this executor. Install the vendor's OpenCL driver,"
            + " and check the discovery script and "
            + VENDOR
            + ".");
  }

  private KernelbindException failure(String message) {
    String found = all.isEmpty() ? "none" : all.stream().map(Gpu::toString).collect(joining(", "));
    return new KernelbindException(message + " The GPUs here: " + found + ".");
  }

  /** What matters here of a device. */
  record Gpu(int deviceIndex, String vendor, int vendorIndex, boolean discrete) {
    static Gpu of(Device device) {
      return new Gpu(
          device.index(),
          device.vendor(),
          device.vendorIndex().orElseThrow(),
          !device.hasUnifiedMemory());
    }

    /** Returns the vendor as its domain has it: nvidia, amd, intel. */
    String maker() {
      String name = vendor.toLowerCase(Locale.ROOT).replace("advanced micro devices", "amd");
      return name.replaceFirst("[^a-z0-9].*", "");
    }

    boolean isOf(String domain) {
      return List.of(domain.toLowerCase(Locale.ROOT).split("\\.")).contains(maker());
    }

    @Override
    public String toString() {
      return vendor + " " + vendorIndex;
    }
  }
}
