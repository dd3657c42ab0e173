package io.kernelbind.testing;

import io.kernelbind.Device;

/** Tells which driver a test runs on. */
public final class Drivers {
  private Drivers() {}

  public static boolean isPocl(Device device) {
    return device.platform().equals("Portable Computing Language");
  }

  /** Whether the driver is one of the two that Kernelbind trusts with its fastest ways. */
  public static boolean isPoclOrNvidia(Device device) {
    return isPocl(device) || device.platform().equals("NVIDIA CUDA");
  }
}
