package io.kernelbind;

import io.kernelbind.internal.memory.ArraySlice;
import java.nio.ByteBuffer;

/**
 * A device array in aligned, page-locked host memory. A CPU device works on it with no copy, and a
 * GPU moves it at the full rate of the bus on each call.
 *
 * @param <A> the matching Java array, of primitives or of records
 */
public final class HostArray<A> extends DeviceArray<A> {
  HostArray(Device device, ArraySlice<A> slice) {
    super(device, slice);
  }

  /**
   * A new native-order view of the memory itself. It does not wait for anything: leave it alone
   * while a batch or a background call has this array. A view stays safe to touch after disposal,
   * since the memory is freed only once no view is reachable.
   *
   * @throws IllegalStateException if this array is disposed, or has 2 GiB or more; take slices then
   */
  public ByteBuffer bytes() {
    return slice.view();
  }

  @Override
  public HostArray<A> slice(long from, long length) {
    return new HostArray<>(device(), new ArraySlice<>(slice, from, length));
  }
}
