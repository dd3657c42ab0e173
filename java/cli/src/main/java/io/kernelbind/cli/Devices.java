package io.kernelbind.cli;

import io.kernelbind.Device;
import io.kernelbind.KernelbindException;
import java.io.PrintStream;
import java.util.List;
import java.util.stream.Stream;

/** Lists the devices, and picks those that a command is to use. */
final class Devices {
  private Devices() {}

  static void list(PrintStream out) {
    for (Device device : Device.all()) {
      out.println(device.index() + "  " + device.name());
      out.printf(
          "   %s, %s, %s MiB, work-groups of up to %s%s%s%n",
          device.kind(),
          Report.count(device.computeUnits(), "compute unit"),
          device.globalMemory() >> 20,
          device.maxWorkGroupSize(),
          device.extensions().contains("cl_khr_fp64") ? ", double" : "",
          device.hasImages() ? ", images" : "");
      out.println("   " + device.version());
      out.println("   " + device.platform() + ", driver " + device.driverVersion());
    }
    Device.skipped().forEach(reason -> out.println("Left out: " + reason));
    out.println("Device.best() is " + chosen(List.of()).get(0).index() + ".");
  }

  /** The devices that the user named, or else the best. */
  static List<Device> chosen(List<String> names) {
    // Outside the try: a library that does not load is a fault, and no mere lack of a device.
    List<Device> all = Device.all();
    try {
      if (all.isEmpty() || names.isEmpty()) {
        return List.of(Device.best());
      }
      return names.stream().flatMap(name -> matching(name, all)).distinct().toList();
    } catch (KernelbindException | IllegalArgumentException e) {
      throw new Refusal(Status.NO_DEVICE, String.valueOf(e.getMessage()));
    }
  }

  private static Stream<Device> matching(String name, List<Device> all) {
    return name.equals("all") ? all.stream() : Stream.of(Device.named(name));
  }
}
