package com.aparapi.device;

import com.aparapi.Range;

/** A way to run a kernel as plain Java. */
public class JavaDevice extends Device {
  /** Runs work-groups on as many threads as there are cores. */
  public static final JavaDevice THREAD_POOL =
      new JavaDevice(TYPE.JTP, "Java Thread Pool", -3, Range.MAX_OPENCL_GROUP_SIZE);

  /** Runs {@link com.aparapi.Kernel#executeFallbackAlgorithm}. */
  public static final JavaDevice ALTERNATIVE_ALGORITHM =
      new JavaDevice(TYPE.ALT, "Java Alternative Algorithm", -2, 1);

  /** Runs the items in order on the calling thread. Only a barrier brings in other threads. */
  public static final JavaDevice SEQUENTIAL = new JavaDevice(TYPE.SEQ, "Java Sequential", -1, 1);

  private final String name;
  private final long id;

  private JavaDevice(TYPE type, String name, long id, int largestGroup) {
    this.type = type;
    this.name = name;
    this.id = id;
    this.maxWorkGroupSize = largestGroup;
    this.maxWorkItemSize = new int[] {largestGroup, largestGroup, largestGroup};
  }

  @Override
  public String getShortDescription() {
    return name;
  }

  @Override
  public long getDeviceId() {
    return id;
  }

  @Override
  public String toString() {
    return name;
  }
}
