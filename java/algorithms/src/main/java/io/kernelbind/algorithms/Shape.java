package io.kernelbind.algorithms;

import io.kernelbind.Device;
import io.kernelbind.Range;

/** How the kernels share out their work on a kind of device. */
enum Shape {
  /** Each work-group is one item, which runs a plain loop. */
  CPU(1),
  GPU(256),
  /** As {@link #GPU}, with inline PTX and more local memory. */
  NVIDIA(256);

  /** A span is a multiple of this many bytes, and so of any kernel's tile. */
  private static final int GRAIN = 16 << 10;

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
    if (serial
        || Math.min(device.maxWorkGroupSize(), device.maxWorkItemSize(0)) < GPU.group
        || device.localMemory() < 32 << 10) {
      return CPU;
    }
    return device.extensions().contains("cl_nv_compiler_options") ? NVIDIA : GPU;
  }

  /** A launch with so many groups for each row, each of which takes {@code span} elements. */
  record Grid(int groups, long span, Range range) {}

  /** Cuts the rows of an array that is not empty into about so many spans for each compute unit. */
  Grid grid(Device device, Operand x, int perUnit, int tile) {
    long grain =
        this == CPU ? 4 * GRAIN / x.element().bytes : Math.max(tile, GRAIN / x.element().bytes);
    long grains = ceilDiv(x.row(), grain);
    long wanted = ceilDiv((long) perUnit * device.computeUnits(), x.rows());
    // A group counts in 32 bits.
    long span = Math.min(1 << 30, grain * ceilDiv(grains, wanted));
    int groups = (int) ceilDiv(x.row(), span);
    return new Grid(groups, span, range(groups * x.rows()));
  }

  Range range(long groups) {
    return Range.of(groups * group).local(group);
  }

  static long ceilDiv(long a, long b) {
    return (a + b - 1) / b;
  }
}
