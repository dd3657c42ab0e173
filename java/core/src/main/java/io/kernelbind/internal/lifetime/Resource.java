package io.kernelbind.internal.lifetime;

import io.kernelbind.internal.Settings;
import java.lang.ref.Cleaner;
import java.lang.ref.PhantomReference;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/**
 * Something native that is released when it is disposed of, or else once its owner is unreachable.
 */
public final class Resource {
  /** Its thread starts with the first resource, and ends when this class is unreachable. */
  private static final class Cleaning {
    static final Cleaner CLEANER = Cleaner.create();
  }

  private static final Set<Resource> OPEN = new HashSet<>();
  private static final CollectionTrigger HELD = new CollectionTrigger();

  public static final List<Observer> OBSERVERS = new CopyOnWriteArrayList<>();

  /** Those of {@link #OPEN} that the user must dispose of. Guarded by it. */
  private static int usersOpen;

  private final @Nullable Site site;
  private final long weight;
  private final Runnable release;
  private final PhantomReference<Object> owner;
  private final Cleaner.Cleanable cleanable;
  private volatile boolean disposed;
  private volatile boolean released;

  /** Is told of the things that the user must dispose of. */
  public interface Observer {
    void opened(Site site);

    default void disposed(Site site) {}

    default void leaked(Site site) {}
  }

  /** Says what was made, and by its stack where. */
  public static final class Site extends Throwable {
    private static final long serialVersionUID = 1;

    public final String what;
    private final String thread = Thread.currentThread().getName();
    private final long made = Leaks.date();
    private volatile long scopeMade = Long.MAX_VALUE;

    Site(String what) {
      this.what = what;
    }

    /** When it was made, or its scope was if that is earlier. */
    public long date() {
      return Math.min(made, scopeMade);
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
    this.cleanable = Cleaning.CLEANER.register(owner, this::reclaimUntilDone);
  }

  /**
   * Starts to track something. If that fails, it is released.
   *
   * @param what null if the user has no means to dispose of it, so that it is no leak
   * @param weight the bytes that it holds, roughly
   * @param release must not refer to the owner, and may be run by several threads at once
   */
  public static Resource open(Object owner, @Nullable String what, long weight, Runnable release) {
    Resource resource = null;
    try {
      resource = new Resource(owner, what == null ? null : new Site(what), weight, release);
      resource.track();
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
  public static void makeRoom(DeviceContext device) {
    // Until something has been forgotten, a collection is worth its pause only near the limit.
    long limit = device.info.globalMemory() / 2;
    // A driver knows nothing of a container's limit. Direct buffers, too, get as much as the heap.
    limit = device.hasUnifiedMemory() ? Math.min(limit, Runtime.getRuntime().maxMemory()) : limit;
    HELD.collectIfOver(Leaks.anySeen() ? 0 : limit);
  }

  /** Whether the user has anything left to dispose of. */
  public static boolean anyOpen() {
    synchronized (OPEN) {
      return usersOpen > 0;
    }
  }

  /** Collects, and releases whatever has become unreachable before it returns. */
  public static void collect() {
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

  /** Takes the date of the scope that it joins, or {@code Long.MAX_VALUE} as it leaves. */
  void setScopeDate(long date) {
    if (site != null) {
      site.scopeMade = date;
    }
  }

  public boolean isDisposed() {
    return disposed;
  }

  public void dispose() {
    disposed = true;
    release.run();
    released = true;
    if (untrack() && site != null) {
      OBSERVERS.forEach(observer -> observer.disposed(site));
    }
    cleanable.clean();
  }

  /** The cleaner gives only one chance, which may come while the heap is full. */
  private void reclaimUntilDone() {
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
      if (untrack() && site != null && !disposed) {
        OBSERVERS.forEach(observer -> observer.leaked(site));
        Leaks.report(site.what, site);
      }
    }
  }

  private void track() {
    synchronized (OPEN) {
      OPEN.add(this);
      HELD.add(weight);
      usersOpen += site == null ? 0 : 1;
    }
    if (site != null) {
      OBSERVERS.forEach(observer -> observer.opened(site));
    }
  }

  /** True for the first caller. */
  private boolean untrack() {
    synchronized (OPEN) {
      if (!OPEN.remove(this)) {
        return false;
      }
      HELD.add(-weight);
      usersOpen -= site == null ? 0 : 1;
      return true;
    }
  }
}
