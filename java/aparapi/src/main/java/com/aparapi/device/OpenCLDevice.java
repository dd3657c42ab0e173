package com.aparapi.device;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.aparapi.internal.opencl.OpenCLPlatform;
import com.aparapi.opencl.OpenCL;
import io.kernelbind.Program;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An OpenCL device. */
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

  private static volatile @Nullable IOpenCLDeviceConfigurator configurator;

  /** Null if its id is that of no device. */
  private final io.kernelbind.@Nullable Device device;

  private final @Nullable OpenCLPlatform platform;
  private final long id;
  private String name = "";
  private int maxComputeUnits;
  private long globalMemSize;
  private long localMemSize;
  private long maxMemAllocSize;
  private boolean sharedMemory = true;
  private boolean isBeingConfigured;

  /** The device with an id that {@link #getDeviceId} gives. With any other, it can run nothing. */
  public OpenCLDevice(@Nullable OpenCLPlatform platform, long id, TYPE type) {
    this(
        platform,
        io.kernelbind.Device.all().stream().filter(it -> idOf(it) == id).findAny().orElse(null),
        id);
    this.type = type;
  }

  private OpenCLDevice(
      @Nullable OpenCLPlatform platform, io.kernelbind.@Nullable Device device, long id) {
    this.platform = platform;
    this.device = device;
    this.id = id;
    if (device != null) {
      type = typeOf(device);
      name = device.name();
      maxComputeUnits = device.computeUnits();
      globalMemSize = device.globalMemory();
      localMemSize = device.localMemory();
      maxMemAllocSize = device.maxAllocation();
      maxWorkGroupSize = clamp(device.maxWorkGroupSize());
      Arrays.setAll(maxWorkItemSize, dimension -> clamp(device.maxWorkItemSize(dimension)));
    }
  }

  /** Returns a device of the core API as one of this API, which is new and has been configured. */
  public static OpenCLDevice of(@Nullable OpenCLPlatform platform, io.kernelbind.Device device) {
    var made = new OpenCLDevice(platform, device, idOf(device));
    made.configure();
    return made;
  }

  /** Returns a device of the core API as one of this API: the one that is listed, if one is. */
  public static OpenCLDevice of(io.kernelbind.Device device) {
    Objects.requireNonNull(device, "device");
    for (OpenCLDevice listed : listDevices(null)) {
      if (device.equals(listed.device)) {
        return listed;
      }
    }
    return of(null, device);
  }

  /** Returns this device in the core API, which has {@code usage()} and {@code trim()}. */
  public io.kernelbind.Device unwrap() {
    if (device == null) {
      throw new IllegalStateException(
          "No OpenCL device has the id " + id + ". Take one from listDevices.");
    }
    return device;
  }

  /** Sets what is given each device when it is found. Set it before any is asked for. */
  public static void setConfigurator(@Nullable IOpenCLDeviceConfigurator configurator) {
    OpenCLDevice.configurator = configurator;
  }

  /** Gives this device to the configurator, unless it is that which calls. */
  public synchronized void configure() {
    IOpenCLDeviceConfigurator given = configurator;
    if (given != null && !isBeingConfigured) {
      isBeingConfigured = true;
      try {
        given.configure(this);
      } finally {
        isBeingConfigured = false;
      }
    }
  }

  /** Returns a new list of the devices of a kind, or of all if {@code type} is null. */
  public static List<OpenCLDevice> listDevices(@Nullable TYPE type) {
    var found = new ArrayList<OpenCLDevice>();
    for (OpenCLPlatform platform : new OpenCLPlatform().getOpenCLPlatforms()) {
      found.addAll(platform.getOpenCLDevices());
    }
    found.removeIf(device -> type != null && device.getType() != type);
    return found;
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
    return BindingHandler.bind(unwrap(), type, Interface.of(type).sources().program());
  }

  /** Binds an interface to this OpenCL C, or as {@link #bind(Class)} does if that is null. */
  public <T extends OpenCL<T>> T bind(Class<T> type, @Nullable String source) {
    return source == null ? bind(type) : BindingHandler.bind(unwrap(), type, Program.of(source));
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
    return name;
  }

  public void setName(String name) {
    this.name = name;
  }

  /** Returns the number of compute units. */
  public int getMaxComputeUnits() {
    return maxComputeUnits;
  }

  public void setMaxComputeUnits(int maxComputeUnits) {
    this.maxComputeUnits = maxComputeUnits;
  }

  /** Returns the bytes of global memory. */
  public long getGlobalMemSize() {
    return globalMemSize;
  }

  public void setGlobalMemSize(long globalMemSize) {
    this.globalMemSize = globalMemSize;
  }

  /** Returns the bytes of local memory. */
  public long getLocalMemSize() {
    return localMemSize;
  }

  public void setLocalMemSize(long localMemSize) {
    this.localMemSize = localMemSize;
  }

  /** Returns the most bytes that one array may have. */
  public long getMaxMemAllocSize() {
    return maxMemAllocSize;
  }

  public void setMaxMemAllocSize(long maxMemAllocSize) {
    this.maxMemAllocSize = maxMemAllocSize;
  }

  /** Returns what was set, or true. How arrays travel follows from the driver's own word. */
  public boolean isSharedMemory() {
    return sharedMemory;
  }

  public void setSharedMemory(boolean sharedMemory) {
    this.sharedMemory = sharedMemory;
  }

  public void setMaxWorkItemSize(int dimension, int size) {
    maxWorkItemSize[dimension] = size;
  }

  /** Returns the device's driver. */
  public OpenCLPlatform getOpenCLPlatform() {
    return platform != null
        ? platform
        : listDevices(null).stream()
            .filter(listed -> listed.unwrap().index() == unwrap().index())
            .findFirst()
            .orElseThrow()
            .getOpenCLPlatform();
  }

  @Override
  public String getShortDescription() {
    return (device == null ? "" : device.platform().split("[ (]", 2)[0]) + "<" + getType() + ">";
  }

  @Override
  public long getDeviceId() {
    return id;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof OpenCLDevice that
        && id == that.id
        && Objects.equals(device, that.device);
  }

  @Override
  public int hashCode() {
    return Long.hashCode(id);
  }

  @Override
  public String toString() {
    return device == null ? "Device " + id : device.toString();
  }

  private static long idOf(io.kernelbind.Device device) {
    return device.index() + 1L;
  }

  private static TYPE typeOf(io.kernelbind.Device device) {
    return switch (device.kind()) {
      case CPU -> TYPE.CPU;
      case GPU -> TYPE.GPU;
      case ACCELERATOR -> TYPE.ACC;
      case OTHER -> TYPE.UNKNOWN;
    };
  }

  private static int clamp(long size) {
    return (int) Math.min(size, Integer.MAX_VALUE);
  }
}
