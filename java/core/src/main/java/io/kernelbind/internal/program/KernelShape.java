package io.kernelbind.internal.program;

import io.kernelbind.internal.Settings;
import io.kernelbind.internal.jni.Protocol.DeviceKind;
import io.kernelbind.internal.jni.Protocol.KernelInfo;
import io.kernelbind.internal.lifetime.DeviceContext;
import java.util.List;

/** How the library's own kernels share out their work: among a work-group's items, or in a loop. */
public enum KernelShape {
  CPU,
  GPU;

  private static final String MACRO = "KERNELBIND_GROUP";

  public static KernelShape of(DeviceContext device) {
    KernelShape chosen = Settings.choice("shape", values());
    return chosen != null ? chosen : device.info.kind() == DeviceKind.CPU ? CPU : GPU;
  }

  /** The size of a work-group, unless a kernel allows less. */
  long group(DeviceContext device) {
    long most = Math.min(device.info.maxWorkGroupSize(), device.info.maxWorkItemSizes()[0]);
    return this == CPU ? 1 : Long.highestOneBit(Math.min(256, most));
  }

  /** The largest group, up to that which they were built for, that all generated kernels allow. */
  static long allowed(List<KernelInfo> kernels, long group) {
    return kernels.stream()
        .filter(kernel -> kernel.name().startsWith(Appendix.PREFIX))
        .filter(kernel -> kernel.requiredLocal()[0] > kernel.maxWorkGroupSize())
        .mapToLong(kernel -> Long.highestOneBit(Math.max(1, kernel.maxWorkGroupSize())))
        .reduce(group, Math::min);
  }

  /** Gives a text that asks for them the size of a work-group, and its bytes of local memory. */
  static String define(DeviceContext device, long group, String text) {
    // A driver takes some of the memory for itself.
    long local = Math.min(32 << 10, device.info.localMemory() / 4 * 3);
    return text.contains(MACRO)
        ? "#define %s %s\n#define KERNELBIND_LOCAL %s\n".formatted(MACRO, group, local) + text
        : text;
  }
}
