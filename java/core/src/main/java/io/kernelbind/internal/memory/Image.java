package io.kernelbind.internal.memory;

/**
 * An image on a device.
 *
 * @param typeName its type in OpenCL C
 * @param size one number for each coordinate
 * @param shape its type and size, for messages
 * @param description what messages call the whole of it
 */
public record Image(
    Allocation allocation, String typeName, long[] size, String shape, String description) {
  public Region region() {
    if (allocation.isDisposed()) {
      throw new IllegalStateException("the " + description + " has been disposed");
    }
    return Region.onDevice(allocation, 0, allocation.bytes);
  }
}
