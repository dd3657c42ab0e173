package io.kernelbind.internal.memory;

import io.kernelbind.internal.jni.Native;
import io.kernelbind.internal.lifetime.CollectionTrigger;
import io.kernelbind.internal.lifetime.Resource;
import java.nio.ByteBuffer;

/** The buffers over one host array. Java cannot revoke them, so each holds the memory. */
final class HostViews {
  /** The memory of disposed arrays that views still hold. */
  private static final CollectionTrigger ORPHANS = new CollectionTrigger();

  private final int device;
  private final long allocation;
  private final long weight;
  private int open;
  private boolean orphaned;

  HostViews(int device, long allocation, long bytes) {
    this.device = device;
    this.allocation = allocation;
    this.weight = Math.max(bytes, Allocation.LEAST_WEIGHT);
    ORPHANS.collectIfOver(0);
  }

  /** Every buffer derived from the result keeps it reachable. */
  ByteBuffer open(long offset, int bytes) {
    if (bytes == 0) {
      return ByteBuffer.allocateDirect(0);
    }
    long key = Native.hold(device, allocation);
    if (key == 0) {
      throw new IllegalStateException("HostArray.bytes: the array has been disposed");
    }
    var hold = new Hold(key);
    ByteBuffer view;
    try {
      view = Native.view(key, offset, bytes);
    } catch (RuntimeException | Error e) {
      hold.run();
      throw e;
    }
    Resource unused = Resource.open(view, null, 0, hold);
    return view;
  }

  /** The array has been disposed of. */
  synchronized void orphan() {
    if (!orphaned && open > 0) {
      ORPHANS.add(weight);
    }
    orphaned = true;
  }

  private synchronized void count(int change) {
    int before = Integer.signum(open);
    open += change;
    if (orphaned) {
      ORPHANS.add(weight * (Integer.signum(open) - before));
    }
  }

  private final class Hold implements Runnable {
    final long key;
    private boolean held = true;

    Hold(long key) {
      this.key = key;
      count(1);
    }

    @Override
    public synchronized void run() {
      if (held) {
        held = false;
        Native.letGo(key);
        count(-1);
      }
    }
  }
}
