package io.kernelbind;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * A device array in aligned, page-locked host memory. A CPU device works on it with no copy, and a
 * GPU moves it at the full rate of the bus on each call.
 *
 * @param <A> the matching Java array, of primitives or of records
 */
public final class HostArray<A> extends DeviceArray<A> {
  private final Views views;
  private volatile @Nullable ByteBuffer view;

  HostArray(Allocation allocation, ArrayType<A> type, long length) {
    super(allocation, type, null, 0, length);
    this.views = new Views(allocation.key, allocation.bytes);
  }

  private HostArray(HostArray<A> parent, long offset, long length) {
    super(parent.allocation, parent.type, parent, offset, length);
    this.views = parent.views;
  }

  /**
   * A new native-order view of the memory itself. It does not wait for anything: leave it alone
   * while a batch or a background call has this array. A view stays safe to touch after disposal,
   * since the memory is freed only once no view is reachable.
   *
   * @throws IllegalStateException if this array is disposed, or has 2 GiB or more; take slices then
   */
  public ByteBuffer bytes() {
    long bytes = region().bytes;
    if (bytes > Integer.MAX_VALUE) {
      throw new IllegalStateException(
          bytes + " bytes are more than a ByteBuffer holds; take the bytes of slices");
    }
    ByteBuffer kept = view;
    if (kept == null) {
      kept = views.open(offset, (int) bytes);
      if (bytes > 0) {
        allocation.address = Native.address(kept) - offset;
      }
      view = kept;
    }
    return kept.duplicate().order(ByteOrder.nativeOrder());
  }

  @Override
  public HostArray<A> slice(long from, long length) {
    return new HostArray<>(this, offsetOf(from, length), length);
  }

  @Override
  void disposeNow() {
    super.disposeNow();
    view = null;
    if (allocation.isDisposed()) {
      views.orphan();
    }
  }
}
