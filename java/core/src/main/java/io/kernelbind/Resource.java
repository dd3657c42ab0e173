package io.kernelbind;

import java.lang.ref.Cleaner;
import java.lang.ref.PhantomReference;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Something native that is released when it is disposed of, or else once its owner is unreachable.
 */
final class Resource {
  /** Its thread ends when this class is unreachable and nothing is registered. */
  private static final Cleaner CLEANER = Cleaner.create();

  private static final Set<Resource> OPEN = new HashSet<>();
  private static final Pressure PRESSURE = new Pressure();

  /** Those of {@link #OPEN} that the user must dispose of. Guarded by it. */
  private static int usersOpen;

  private final @Nullable Site site;
  private final long weight;
  private final Runnable release;
  private final PhantomReference<Object> owner;
  private final Cleaner.Cleanable cleanable;
  private volatile boolean disposed;
  private volatile boolean released;

  /** Says what was made, and by its stack where. */
  static final class Site extends Throwable {
    private static final long serialVersionUID = 1;

    final String what;
    private final String thread = Thread.currentThread().getName();

    Site(String what) {
      this.what = what;
    }

    @Override
    public String getMessage() {
      return what + " was made here, on the thread \"" + thread + "\"";
    }
  }

  private Resource(Object owner, @Nullable Site site, long weight, Runnable release) {
    this.site = site;
    this.weight = weight;
    this.release = release;
    this.owner = new PhantomReference<>(owner, null);
    this.cleanable = CLEANER.register(owner, this::reclaimPatiently);
  }

  /**
   * Starts to track something. If that fails, it is released.
   *
   * @param what null if the user has no means to dispose of it, so that it is no leak
   * @param weight the bytes that it holds, roughly
   * @param release must not refer to the owner, and may be run by several threads at once
   */
  static Resource open(Object owner, @Nullable String what, long weight, Runnable release) {
    Resource resource = null;
    try {
      resource = new Resource(owner, what == null ? null : new Site(what), weight, release);
      resource.enlist();
      return resource;
    } catch (RuntimeException | Error e) {
      if (resource == null) {
        release.run();
      } else {
        resource.dispose();
      }
      throw e;
    }
  }

  /** To be called before making something: the collector cannot see what is held natively. */
  static void makeRoom(Device device) {
    // Until something has been forgotten, a collection is worth its pause only near the limit.
    PRESSURE.relieve(Leaks.anySeen() ? 0 : device.globalMemory() / 2);
  }

  /** Collects, and releases whatever has become unreachable before it returns. */
  static void collect() {
    if (Settings.flag("gc", true)) {
      System.gc();
    }
    List<Resource> open;
    synchronized (OPEN) {
      open = List.copyOf(OPEN);
    }
    for (Resource resource : open) {
      if (resource.owner.refersTo(null)) {
        resource.reclaimed();
      }
    }
  }

  boolean isDisposed() {
    return disposed;
  }

  void dispose() {
    disposed = true;
    release.run();
    released = true;
    if (delist() && site != null) {
      LeakWatch.disposed(site);
    }
    cleanable.clean();
  }

  /** The cleaner gives only one chance, which may come while the heap is full. */
  private void reclaimPatiently() {
    while (true) {
      try {
        reclaimed();
        return;
      } catch (OutOfMemoryError e) {
        try {
          // Unlike sleeping, this needs no heap.
          synchronized (this) {
            wait(100);
          }
        } catch (InterruptedException ignored) {
          // The next try only comes sooner.
        }
      }
    }
  }

  private void reclaimed() {
    // A disposal may have run out of heap half way.
    if (!released) {
      release.run();
      if (delist() && site != null && !disposed) {
        Leaks.report(site);
      }
    }
  }

  private void enlist() {
    synchronized (OPEN) {
      OPEN.add(this);
      PRESSURE.add(weight);
      if (site != null && usersOpen++ == 0) {
        Telemetry.active(true);
      }
    }
    if (site != null) {
      LeakWatch.made(site);
    }
  }

  /** True for the first caller. */
  private boolean delist() {
    synchronized (OPEN) {
      if (!OPEN.remove(this)) {
        return false;
      }
      PRESSURE.add(-weight);
      if (site != null && --usersOpen == 0) {
        Telemetry.active(false);
      }
      return true;
    }
  }
}
