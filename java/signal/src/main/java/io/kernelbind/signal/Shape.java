package io.kernelbind.signal;

import io.kernelbind.Device;
import io.kernelbind.Range;

/** How the kernels share out their work on a kind of device. */
enum Shape {
  /** An item works on vectors as long as a cache line. */
  CPU(64),
  /** The items of a work-group work on neighbouring elements, and meet in local memory. */
  GPU(256);

  /** The most items in a work-group. */
  final int group;

  Shape(int group) {
    this.group = group;
  }

  /** The one that suits the device, unless the setting {@code kernelbind.shape} chooses. */
  static Shape of(Device device) {
    String chosen = System.getProperty("kernelbind.shape", System.getenv("KERNELBIND_SHAPE"));
    boolean serial =
        switch (chosen == null ? "" : chosen.strip()) {
          case "" -> device.kind() == Device.Kind.CPU;
          case "cpu" -> true;
          case "gpu" -> false;
          default ->
              throw new IllegalArgumentException(
                  "The setting kernelbind.shape is \"" + chosen + "\", and must be cpu or gpu");
        };
    long largestGroup = Math.min(device.maxWorkGroupSize(), device.maxWorkItemSize(0));
    return serial || largestGroup < GPU.group ? CPU : GPU;
  }

  /** At least that many items, in full groups. */
  Range range(long items) {
    return Range.of(items).local(group).roundedUp();
  }
}
