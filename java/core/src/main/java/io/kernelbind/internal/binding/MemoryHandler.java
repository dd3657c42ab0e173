package io.kernelbind.internal.binding;

import static io.kernelbind.internal.Checks.invalid;

import io.kernelbind.Parameter;
import io.kernelbind.internal.Checks;
import io.kernelbind.internal.call.Launch;
import io.kernelbind.internal.jni.Protocol.Access;
import io.kernelbind.internal.jni.Protocol.Properties;
import io.kernelbind.internal.memory.Allocation;
import io.kernelbind.internal.memory.Region;

/** The part that all pointer arguments share: their direction, and the checks of their size. */
final class MemoryHandler implements ParameterHandler {
  /** Finds the memory that a value stands for. */
  interface Locator {
    Region locate(Object value, Launch launch, boolean written);
  }

  private final ParameterSpec spec;
  private final Locator locator;
  private final Access access;
  private final long stride;

  MemoryHandler(ParameterSpec spec, Locator locator) {
    Access marked = spec.marked();
    this.spec = spec;
    this.locator = locator;
    this.stride = Math.max(1, spec.wanted().size());
    if (spec.parameter().isReadOnly()) {
      // A kernel may cast a const away, so a mark that says that it writes is honoured.
      this.access =
          marked == null || marked == Access.IN || isConstant() ? Access.IN : Access.IN_OUT;
    } else {
      this.access = marked == null ? Access.IN_OUT : marked;
    }
  }

  private boolean isConstant() {
    return spec.parameter().space() == Parameter.Space.CONSTANT;
  }

  @Override
  public void add(Object value, Launch launch) {
    Region region = locator.locate(value, launch, access != Access.IN);
    Properties device = launch.device.info;
    long bytes = region.bytes;
    boolean readOnly = region.isReadOnly();
    if (readOnly && access != Access.IN && !spec.parameter().isReadOnly()) {
      throw invalid(
          "it is read-only, and the kernel may write it; declare the parameter const, or mark it"
              + " @In");
    }
    if (!spec.unchecked() && bytes % stride != 0) {
      throw invalid(
          "it has %s, which is no whole number of %s, which has %s",
          Checks.count(bytes, "byte"), spec.wanted(), stride);
    }

    if (isConstant() && bytes > device.constantMemory()) {
      throw invalid(
          "its %s bytes are more than the %s of constant memory on %s; declare it global const",
          bytes, device.constantMemory(), device.name());
    }
    launch.addMemory(region, readOnly ? Access.IN : access, stride, isConstant());
  }

  static void checkDevice(Allocation allocation, Launch launch) {
    if (allocation.device != launch.device) {
      throw invalid(
          "it is on the device %s, and the call runs on %s; allocate it there%s",
          allocation.device,
          launch.device,
          allocation.device.isIsolated() ? " (each isolated() is a device of its own)" : "");
    }
  }
}
