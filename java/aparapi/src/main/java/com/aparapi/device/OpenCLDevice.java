package com.aparapi.device;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toCollection;

import com.aparapi.internal.opencl.OpenCLPlatform;
import com.aparapi.opencl.OpenCL;
import io.kernelbind.Program;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An OpenCL device. An immutable value that needs no closing; any thread may use it. */
public class OpenCLDevice extends Device {
  /** Takes or leaves one device at a time. */
  public interface DeviceSelector {
    /** Returns the device to use, or null to see the next. */
    @Nullable OpenCLDevice select(OpenCLDevice device);
  }

  /** Chooses between two devices. */
  public interface DeviceComparitor {
    /** Returns the better one. */
    OpenCLDevice select(OpenCLDevice left, OpenCLDevice right);
  }

  private final io.kernelbind.Device device;

  private OpenCLDevice(io.kernelbind.Device device) {
    this.device = device;
  }

  /** Returns a device of the core API as one of this API. */
  public static OpenCLDevice of(io.kernelbind.Device device) {
    return new OpenCLDevice(Objects.requireNonNull(device, "device"));
  }

  /** Returns this device in the core API, which has {@code usage()} and {@code trim()}. */
  public io.kernelbind.Device unwrap() {
    return device;
  }

  /** Returns a new list of the devices of a kind, or of all if {@code type} is null. */
  public static List<OpenCLDevice> listDevices(@Nullable TYPE type) {
    return io.kernelbind.Device.all().stream()
        .map(OpenCLDevice::new)
        .filter(device -> type == null || device.getType() == type)
        .collect(toCollection(ArrayList::new));
  }

  /** Returns the selector's first choice, or null. */
  public static @Nullable OpenCLDevice select(DeviceSelector selector) {
    for (OpenCLDevice device : listDevices(null)) {
      OpenCLDevice chosen = selector.select(device);
      if (chosen != null) {
        return chosen;
      }
    }
    return null;
  }

  /** Returns the best of all devices, or null if there is none. */
  public static @Nullable OpenCLDevice select(DeviceComparitor comparitor) {
    return select(comparitor, null);
  }

  /** Returns the best device of a kind, or null if there is none. */
  public static @Nullable OpenCLDevice select(DeviceComparitor comparitor, @Nullable TYPE type) {
    return listDevices(type).stream().reduce(comparitor::select).orElse(null);
  }

  /**
   * Binds an interface to the kernels in its {@link OpenCL.Source} and {@link OpenCL.Resource}, or
   * else in the {@link OpenCL.Kernel} of its methods.
   *
   * @throws io.kernelbind.BuildException if the kernels do not compile
   * @throws IllegalArgumentException if the source, or the kernel of a method, is missing
   */
  public <T extends OpenCL<T>> T bind(Class<T> type) {
    return BindingHandler.bind(device, type, Interface.of(type).sources().program());
  }

  /** Binds an interface to this OpenCL C, or as {@link #bind(Class)} does if that is null. */
  public <T extends OpenCL<T>> T bind(Class<T> type, @Nullable String source) {
    return source == null ? bind(type) : BindingHandler.bind(device, type, Program.of(source));
  }

  /** Binds an interface to the OpenCL C in a stream of UTF-8, which it reads and closes. */
  public <T extends OpenCL<T>> T bind(Class<T> type, @Nullable InputStream source) {
    if (source == null) {
      throw new IllegalArgumentException(
          "The stream of source for " + type.getName() + " is null. Is the resource's name right?");
    }
    try (source) {
      return bind(type, new String(source.readAllBytes(), UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read the source for " + type.getName(), e);
    }
  }

  /** Returns the name that the driver gives. */
  public String getName() {
    return device.name();
  }

  /** Returns the number of compute units. */
  public int getMaxComputeUnits() {
    return device.computeUnits();
  }

  /** Returns the bytes of global memory. */
  public long getGlobalMemSize() {
    return device.globalMemory();
  }

  /** Returns the bytes of local memory. */
  public long getLocalMemSize() {
    return device.localMemory();
  }

  /** Returns the most bytes that one array may have. */
  public long getMaxMemAllocSize() {
    return device.maxAllocation();
  }

  /** Returns the device's driver. */
  public OpenCLPlatform getOpenCLPlatform() {
    return new OpenCLPlatform()
        .getOpenCLPlatforms().stream()
            .filter(platform -> platform.getOpenCLDevices().contains(this))
            .findFirst()
            .orElseThrow();
  }

  @Override
  public TYPE getType() {
    return switch (device.kind()) {
      case CPU -> TYPE.CPU;
      case GPU -> TYPE.GPU;
      case ACCELERATOR -> TYPE.ACC;
      case OTHER -> TYPE.UNKNOWN;
    };
  }

  @Override
  public String getShortDescription() {
    return device.platform().split("[ (]", 2)[0] + "<" + getType() + ">";
  }

  @Override
  public long getDeviceId() {
    return device.index() + 1L;
  }

  @Override
  public int getMaxWorkGroupSize() {
    return clamp(device.maxWorkGroupSize());
  }

  @Override
  public int[] getMaxWorkItemSize() {
    int[] sizes = new int[getMaxWorkItemDimensions()];
    for (int d = 0; d < sizes.length; d++) {
      sizes[d] = clamp(device.maxWorkItemSize(d));
    }
    return sizes;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof OpenCLDevice that && device.equals(that.device);
  }

  @Override
  public int hashCode() {
    return device.hashCode();
  }

  @Override
  public String toString() {
    return device.toString();
  }

  private static int clamp(long size) {
    return (int) Math.min(size, Integer.MAX_VALUE);
  }
}
