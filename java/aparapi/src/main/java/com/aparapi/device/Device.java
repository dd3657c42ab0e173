package com.aparapi.device;

import com.aparapi.Range;
import io.kernelbind.KernelbindException;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/**
 * Something that runs kernels. Every device is an {@link OpenCLDevice}: an immutable value that
 * needs no closing, which any thread may use.
 */
public abstract class Device {
  /** The kinds of device. There is never a JTP, SEQ or ALT device. */
  public enum TYPE {
    UNKNOWN,
    GPU,
    CPU,
    JTP,
    SEQ,
    ACC,
    ALT
  }

  Device() {}

  /**
   * Returns what {@link io.kernelbind.Device#best()} chooses. When there is no device at all, it
   * logs why and returns null.
   */
  public static @Nullable Device best() {
    try {
      return OpenCLDevice.of(io.kernelbind.Device.best());
    } catch (KernelbindException e) {
      if (!io.kernelbind.Device.all().isEmpty()) {
        throw e;
      }
      Warnings.once(Device.class, String.valueOf(e.getMessage()));
      return null;
    }
  }

  /** Returns the best device if that is a GPU, or else the largest GPU, or else null. */
  public static @Nullable Device bestGPU() {
    Device best = best();
    if (best == null || best.getType() == TYPE.GPU) {
      return best;
    }
    return OpenCLDevice.listDevices(TYPE.GPU).stream()
        .max(Comparator.comparingInt(OpenCLDevice::getMaxComputeUnits))
        .orElse(null);
  }

  /** Returns the first device of a kind, or null. */
  public static @Nullable Device first(TYPE type) {
    return OpenCLDevice.listDevices(type).stream().findFirst().orElse(null);
  }

  /** Returns the first GPU, or null. */
  public static @Nullable Device firstGPU() {
    return first(TYPE.GPU);
  }

  /** Returns the first CPU, or null. */
  public static @Nullable Device firstCPU() {
    return first(TYPE.CPU);
  }

  /** Returns the kind of device. */
  public abstract TYPE getType();

  /** Returns the first word of the platform's name and the kind: {@code NVIDIA<GPU>}. */
  public abstract String getShortDescription();

  /** Returns a positive number that no other device of this JVM has. It is no OpenCL handle. */
  public abstract long getDeviceId();

  /** Returns the most items that a group may have. */
  public abstract int getMaxWorkGroupSize();

  /** Returns the most dimensions that a range may have. */
  public int getMaxWorkItemDimensions() {
    return 3;
  }

  /** Returns, in a new array, the most items that a group may have along each dimension. */
  public abstract int[] getMaxWorkItemSize();

  /** Returns {@link Range#create(Device, int)} for this device. */
  public Range createRange(int globalWidth) {
    return Range.create(this, globalWidth);
  }

  /** Returns {@link Range#create(Device, int, int)} for this device. */
  public Range createRange(int globalWidth, int localWidth) {
    return Range.create(this, globalWidth, localWidth);
  }

  /** Returns {@link Range#create2D(Device, int, int)} for this device. */
  public Range createRange2D(int globalWidth, int globalHeight) {
    return Range.create2D(this, globalWidth, globalHeight);
  }

  /** Returns {@link Range#create2D(Device, int, int, int, int)} for this device. */
  public Range createRange2D(int globalWidth, int globalHeight, int localWidth, int localHeight) {
    return Range.create2D(this, globalWidth, globalHeight, localWidth, localHeight);
  }

  /** Returns {@link Range#create3D(Device, int, int, int)} for this device. */
  public Range createRange3D(int globalWidth, int globalHeight, int globalDepth) {
    return Range.create3D(this, globalWidth, globalHeight, globalDepth);
  }

  /** Returns {@link Range#create3D(Device, int, int, int, int, int, int)} for this device. */
  public Range createRange3D(
      int globalWidth,
      int globalHeight,
      int globalDepth,
      int localWidth,
      int localHeight,
      int localDepth) {
    return Range.create3D(
        this, globalWidth, globalHeight, globalDepth, localWidth, localHeight, localDepth);
  }
}
