package com.aparapi;

import com.aparapi.device.Device;
import java.util.Arrays;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The work items of a call, in one to three dimensions, and the size of their groups.
 *
 * <p>A local size that is not given is derived. It is the one with the most items that divides the
 * global size and fits the device, or {@link #MAX_GROUP_SIZE} when there is no device. Of several
 * such, it is the one with the smallest sum.
 *
 * <p>A range needs no closing. Threads may share one for as long as none calls a setter.
 */
public class Range {
  public static final int THREADS_PER_CORE = 16;
  public static final int MAX_OPENCL_GROUP_SIZE = 256;

  /** The most items in a group of a range that has no device: 16 for each core, or 256. */
  public static final int MAX_GROUP_SIZE =
      Math.max(
          MAX_OPENCL_GROUP_SIZE, THREADS_PER_CORE * Runtime.getRuntime().availableProcessors());

  private final @Nullable Device device;
  private final int[] global;
  private final int[] local;
  private int dims;
  private boolean valid;
  private boolean localIsDerived;
  private GroupLimits limits;

  /** A range of one item, for the setters to fill. */
  public Range(@Nullable Device device, int dims) {
    this(device, new int[] {1, 1, 1}, new int[] {1, 1, 1});
    this.dims = checked(dims);
  }

  private Range(@Nullable Device device, int[] global, int @Nullable [] local) {
    this(device, GroupLimits.of(device), global, local);
  }

  private Range(@Nullable Device device, GroupLimits limits, int[] global, int @Nullable [] local) {
    this.limits = limits;
    this.device = device;
    this.dims = global.length;
    this.global = inThreeDimensions(global);
    this.local = local == null ? limits.largestGroup(this.global) : inThreeDimensions(local);
    this.localIsDerived = local == null;
    this.valid = limits.allow(this.global, this.local);
  }

  /** A range of one dimension, with a derived local size. */
  public static Range create(int globalWidth) {
    return new Range(null, new int[] {globalWidth}, null);
  }

  /** A range of one dimension, with a given local size. */
  public static Range create(int globalWidth, int localWidth) {
    return new Range(null, new int[] {globalWidth}, new int[] {localWidth});
  }

  /** A range of one dimension for a device, with a derived local size. */
  public static Range create(@Nullable Device device, int globalWidth) {
    return new Range(device, new int[] {globalWidth}, null);
  }

  /** A range of one dimension for a device, with a given local size. */
  public static Range create(@Nullable Device device, int globalWidth, int localWidth) {
    return new Range(device, new int[] {globalWidth}, new int[] {localWidth});
  }

  /** A range of two dimensions, with a derived local size. */
  public static Range create2D(int globalWidth, int globalHeight) {
    return new Range(null, new int[] {globalWidth, globalHeight}, null);
  }

  /** A range of two dimensions, with a given local size. */
  public static Range create2D(int globalWidth, int globalHeight, int localWidth, int localHeight) {
    return new Range(
        null, new int[] {globalWidth, globalHeight}, new int[] {localWidth, localHeight});
  }

  /** A range of two dimensions for a device, with a derived local size. */
  public static Range create2D(@Nullable Device device, int globalWidth, int globalHeight) {
    return new Range(device, new int[] {globalWidth, globalHeight}, null);
  }

  /** A range of two dimensions for a device, with a given local size. */
  public static Range create2D(
      @Nullable Device device, int globalWidth, int globalHeight, int localWidth, int localHeight) {
    return new Range(
        device, new int[] {globalWidth, globalHeight}, new int[] {localWidth, localHeight});
  }

  /** A range of three dimensions, with a derived local size. */
  public static Range create3D(int globalWidth, int globalHeight, int globalDepth) {
    return new Range(null, new int[] {globalWidth, globalHeight, globalDepth}, null);
  }

  /** A range of three dimensions, with a given local size. */
  public static Range create3D(
      int globalWidth,
      int globalHeight,
      int globalDepth,
      int localWidth,
      int localHeight,
      int localDepth) {
    return new Range(
        null,
        new int[] {globalWidth, globalHeight, globalDepth},
        new int[] {localWidth, localHeight, localDepth});
  }

  /** A range of three dimensions for a device, with a derived local size. */
  public static Range create3D(
      @Nullable Device device, int globalWidth, int globalHeight, int globalDepth) {
    return new Range(device, new int[] {globalWidth, globalHeight, globalDepth}, null);
  }

  /** A range of three dimensions for a device, with a given local size. */
  public static Range create3D(
      @Nullable Device device,
      int globalWidth,
      int globalHeight,
      int globalDepth,
      int localWidth,
      int localHeight,
      int localDepth) {
    return new Range(
        device,
        new int[] {globalWidth, globalHeight, globalDepth},
        new int[] {localWidth, localHeight, localDepth});
  }

  /** Returns the device that this range was made for, if any. A {@link Kernel} runs it there. */
  public @Nullable Device getDevice() {
    return device;
  }

  /** Returns the number of items along dimension 0, 1 or 2. */
  public int getGlobalSize(int dimension) {
    return global[dimension];
  }

  /** Returns the number of items of one group along dimension 0, 1 or 2. */
  public int getLocalSize(int dimension) {
    return local[dimension];
  }

  /** Returns the number of groups along dimension 0, 1 or 2. */
  public int getNumGroups(int dimension) {
    return global[dimension] / local[dimension];
  }

  /** Returns the number of items in one group. */
  public int getWorkGroupSize() {
    return local[0] * local[1] * local[2];
  }

  /** Returns {@code getGlobalSize(0)}. */
  public int getGlobalSize_0() {
    return global[0];
  }

  /** Sets that size, and nothing else. */
  public void setGlobalSize_0(int size) {
    global[0] = size;
  }

  /** Returns {@code getGlobalSize(1)}. */
  public int getGlobalSize_1() {
    return global[1];
  }

  /** Sets that size, and nothing else. */
  public void setGlobalSize_1(int size) {
    global[1] = size;
  }

  /** Returns {@code getGlobalSize(2)}. */
  public int getGlobalSize_2() {
    return global[2];
  }

  /** Sets that size, and nothing else. */
  public void setGlobalSize_2(int size) {
    global[2] = size;
  }

  /** Returns {@code getLocalSize(0)}. */
  public int getLocalSize_0() {
    return local[0];
  }

  /** Sets that size, and nothing else. */
  public void setLocalSize_0(int size) {
    local[0] = size;
  }

  /** Returns {@code getLocalSize(1)}. */
  public int getLocalSize_1() {
    return local[1];
  }

  /** Sets that size, and nothing else. */
  public void setLocalSize_1(int size) {
    local[1] = size;
  }

  /** Returns {@code getLocalSize(2)}. */
  public int getLocalSize_2() {
    return local[2];
  }

  /** Sets that size, and nothing else. */
  public void setLocalSize_2(int size) {
    local[2] = size;
  }

  /** Returns the number of dimensions. */
  public int getDims() {
    return dims;
  }

  /** Sets the number of dimensions: 1, 2 or 3. */
  public void setDims(int dims) {
    this.dims = checked(dims);
  }

  private static int checked(int dims) {
    if (dims < 1 || dims > 3) {
      throw new IllegalArgumentException("A range has 1, 2 or 3 dimensions, not " + dims + ".");
    }
    return dims;
  }

  /**
   * Returns whether, when the range was made, its local size divided its global size and was within
   * its limits. A call does not ask: it runs any range that its device can.
   */
  public boolean isValid() {
    return valid;
  }

  /** Sets what {@link #isValid()} returns. */
  public void setValid(boolean valid) {
    this.valid = valid;
  }

  /** Returns whether the range was made without a local size. */
  public boolean isLocalIsDerived() {
    return localIsDerived;
  }

  /** Sets what {@link #isLocalIsDerived()} returns. */
  public void setLocalIsDerived(boolean localIsDerived) {
    this.localIsDerived = localIsDerived;
  }

  /** Returns the most items in a group, by its device's word when it was made. */
  public int getMaxWorkGroupSize() {
    return limits.total();
  }

  /** Sets that limit, and nothing else. */
  public void setMaxWorkGroupSize(int size) {
    limits = new GroupLimits(size, limits.along());
  }

  /** Returns the same along each dimension, in a new array. */
  public int[] getMaxWorkItemSize() {
    return limits.along().clone();
  }

  /** Sets those limits, and nothing else. */
  public void setMaxWorkItemSize(int[] sizes) {
    limits = new GroupLimits(limits.total(), sizes.clone());
  }

  Range copy() {
    var copy = new Range(device, limits, Arrays.copyOf(global, dims), local);
    copy.localIsDerived = localIsDerived;
    return copy;
  }

  /** Itself if its groups have at most so many items, and else the same in groups that do. */
  Range within(int most) {
    return getWorkGroupSize() <= most
        ? this
        : new Range(
            device, new GroupLimits(most, limits.along()), Arrays.copyOf(global, dims), null);
  }

  /** Throws unless its items make whole groups. */
  void checkGroups() {
    for (int d = 0; d < 3; d++) {
      if (global[d] < 0 || local[d] < 1 || global[d] % local[d] != 0) {
        throw new IllegalArgumentException(
            "The range " + this + " has no whole number of work-groups. Change one of its sizes.");
      }
    }
  }

  /** As one of the core API. */
  io.kernelbind.Range unwrap() {
    checkGroups();
    return switch (dims) {
      case 1 -> io.kernelbind.Range.of(global[0]).local(local[0]);
      case 2 -> io.kernelbind.Range.of(global[0], global[1]).local(local[0], local[1]);
      default ->
          io.kernelbind.Range.of(global[0], global[1], global[2])
              .local(local[0], local[1], local[2]);
    };
  }

  @Override
  public String toString() {
    String sizes =
        "global:" + join(global) + " local:" + (localIsDerived ? "(derived)" : "") + join(local);
    return dims == 1 ? sizes : dims + "D(" + sizes + ")";
  }

  private String join(int[] sizes) {
    return Arrays.stream(sizes, 0, dims)
        .mapToObj(Integer::toString)
        .collect(Collectors.joining("x"));
  }

  private static int[] inThreeDimensions(int[] sizes) {
    int[] three = {1, 1, 1};
    System.arraycopy(sizes, 0, three, 0, sizes.length);
    return three;
  }
}
