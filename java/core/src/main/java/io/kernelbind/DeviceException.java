package io.kernelbind;

/** The driver reported an error, or memory ran out. */
public final class DeviceException extends KernelbindException {
  private static final long serialVersionUID = 1;

  private final String status;
  private final boolean deviceLost;
  private final boolean outOfMemory;

  /** With {@code refusedMemory}, it is out of memory whatever the status. */
  public DeviceException(String message, String status, boolean deviceLost, boolean refusedMemory) {
    super(message);
    this.status = status;
    this.deviceLost = deviceLost;
    this.outOfMemory =
        !deviceLost && (refusedMemory || status.matches(".*(ALLOCATION_FAILURE|HOST_MEMORY)"));
  }

  /** The OpenCL status by name, such as {@code CL_OUT_OF_RESOURCES}. */
  public String status() {
    return status;
  }

  /** Whether the device, the host or the budget had no room, so that asking for less may work. */
  public boolean isOutOfMemory() {
    return outOfMemory;
  }

  /**
   * Whether everything that is open on the device is beyond use. It can still be disposed of, and
   * the next binding or array starts afresh if the driver allows. After a kernel's bad access,
   * NVIDIA's does not, for the rest of the process. On an {@linkplain Device#isolated() isolated}
   * device only arrays and images are lost, and bindings go on working unless their program has
   * global variables.
   */
  public boolean isDeviceLost() {
    return deviceLost;
  }
}
