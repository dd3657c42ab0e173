package io.kernelbind;

import java.nio.ByteBuffer;

/** The buffers over one host array. Java cannot revoke them, so each holds the memory. */
final class Views {
  /** The memory of disposed arrays that views still hold. */
  private static final Pressure ORPHANS = new Pressure();

  /** Memory comes in aligned pages, and even the smallest array has its own. */
  private static final long LEAST_WEIGHT = 16 << 10;

  private final long resident;
  private final long weight;
  private int open;
  private boolean orphaned;

  Views(long resident, long bytes) {
    this.resident = resident;
    this.weight = Math.max(bytes, LEAST_WEIGHT);
    ORPHANS.relieve(0);
  }

  /** Every buffer derived from the result keeps it reachable. */
  ByteBuffer open(long offset, int bytes) {
    if (bytes == 0) {
      return ByteBuffer.allocateDirect(0);
    }
    var hold = new Hold(Driver.call("HostArray.bytes", null, () -> Native.hold(resident)));
    ByteBuffer view;
    try {
      view = Driver.call("HostArray.bytes", null, () -> Native.view(hold.key, offset, bytes));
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
