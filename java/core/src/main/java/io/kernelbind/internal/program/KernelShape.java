package io.kernelbind.internal.program;

import io.kernelbind.internal.Settings;
import io.kernelbind.internal.jni.Protocol.DeviceKind;
import io.kernelbind.internal.lifetime.DeviceContext;

/** How the library's own kernels share out their work: among a work-group's items, or in a loop. */
enum KernelShape {
  CPU,
  GPU;

  private static final String MACRO = "KERNELBIND_GROUP";

  static KernelShape of(DeviceContext device) {
    KernelShape chosen = Settings.choice("shape", values());
    return chosen != null ? chosen : device.info.kind() == DeviceKind.CPU ? CPU : GPU;
  }

  /** Gives a text that asks for it the size of a work-group. */
  String define(DeviceContext device, String text) {
    long most = Math.min(device.info.maxWorkGroupSize(), device.info.maxWorkItemSizes()[0]);
    long group = this == CPU ? 1 : Long.highestOneBit(Math.min(256, most));
    return text.contains(MACRO) ? "#define " + MACRO + " " + group + "\n" + text : text;
  }
}
