package com.aparapi.device;

import com.aparapi.Range;
import com.aparapi.internal.kernel.KernelManager;
import org.jspecify.annotations.Nullable;

/**
 * Something that runs kernels. It needs no closing, and threads may share one for as long as none
 * calls a setter. A setter changes what the device says of itself, and so what ranges are derived.
 */
public abstract class Device implements Comparable<Device> {
  /** The kinds of device. */
  public enum TYPE {
    UNKNOWN(Integer.MAX_VALUE),
    GPU(2),
    CPU(3),
    JTP(5),
    SEQ(6),
    ACC(1),
    ALT(4);

    /** The lower, the more it is preferred. */
    public final int rank;

    TYPE(int rank) {
      this.rank = rank;
    }
  }

  protected TYPE type = TYPE.UNKNOWN;
  protected int maxWorkGroupSize;
  protected int maxWorkItemDimensions = 3;
  protected int[] maxWorkItemSize = new int[3];

  Device() {}

  /** Returns {@link KernelManager#bestDevice()}: with no OpenCL device, Java's threads. */
  public static @Nullable Device best() {
    return KernelManager.instance().bestDevice();
  }

  /** Returns the best GPU, or null. */
  public static @Nullable Device bestGPU() {
    return KernelManager.instance().bestDevice(TYPE.GPU);
  }

  /** Returns the best accelerator, or null. */
  public static @Nullable Device bestACC() {
    return KernelManager.instance().bestDevice(TYPE.ACC);
  }

  /** Returns the first OpenCL device of a kind, or null. */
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
  public TYPE getType() {
    return type;
  }

  public void setType(TYPE type) {
    this.type = type;
  }

  /** Returns a short name, such as {@code NVIDIA<GPU>}. */
  public abstract String getShortDescription();

  /** Returns a number that no other device of this JVM has. It is no OpenCL handle. */
  public abstract long getDeviceId();

  /** Returns the most items that a group may have. */
  public int getMaxWorkGroupSize() {
    return maxWorkGroupSize;
  }

  public void setMaxWorkGroupSize(int maxWorkGroupSize) {
    this.maxWorkGroupSize = maxWorkGroupSize;
  }

  /** Returns the most dimensions that a range may have. */
  public int getMaxWorkItemDimensions() {
    return maxWorkItemDimensions;
  }

  public void setMaxWorkItemDimensions(int maxWorkItemDimensions) {
    this.maxWorkItemDimensions = maxWorkItemDimensions;
  }

  /** Returns, in a new array, the most items that a group may have along each dimension. */
  public int[] getMaxWorkItemSize() {
    return maxWorkItemSize.clone();
  }

  public void setMaxWorkItemSize(int[] sizes) {
    maxWorkItemSize = sizes.clone();
  }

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

  /** Orders by the rank of the kind, and then by the id. */
  @Override
  public int compareTo(Device other) {
    int order = Integer.compare(type.rank, other.type.rank);
    return order != 0 ? order : Long.compare(getDeviceId(), other.getDeviceId());
  }
}
