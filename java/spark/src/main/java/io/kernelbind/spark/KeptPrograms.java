package io.kernelbind.spark;

import io.kernelbind.Binding;
import io.kernelbind.LeakWatch;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps programs built between an executor's tasks. The core's own cache drains within seconds,
 * less than the gap between two stages may be, so each program is held by a binding that is never
 * called. Thread-safe.
 */
final class KeptPrograms {
  static final int MOST = 32;

  /** The least recently used comes first. */
  private final Map<Object, Kept> programs = new LinkedHashMap<>(16, 0.75f, true);

  /** Has a thread only while something is kept. */
  private final ScheduledThreadPoolExecutor timer =
      new ScheduledThreadPoolExecutor(1, KeptPrograms::newThread);

  KeptPrograms() {
    timer.setRemoveOnCancelPolicy(true);
    timer.setKeepAliveTime(5, TimeUnit.SECONDS);
    timer.allowCoreThreadTimeOut(true);
  }

  /**
   * Holds a program for {@code linger} from now. Tasks that want the same one wait for one build.
   * The holder is made anew each time, which is quick, so that it follows a changed header or a
   * replaced context.
   */
  void keep(Object key, Supplier<Binding> bind, Duration linger) {
    hold(key, () -> bind.get()::dispose, linger);
  }

  /** The same for anything that holds a program. {@code open} gives what closes it. */
  void hold(Object key, Supplier<Runnable> open, Duration linger) {
    Kept kept;
    Kept evicted = null;
    synchronized (this) {
      kept = programs.computeIfAbsent(key, Kept::new);
      if (programs.size() > MOST) {
        evicted = programs.values().iterator().next();
        programs.remove(evicted.key);
      }
    }
    if (evicted != null) {
      evicted.drop();
    }
    if (!kept.renew(open, linger)) {
      hold(key, open, linger);
    }
  }

  void clear() {
    List<Kept> all;
    synchronized (this) {
      all = new ArrayList<>(programs.values());
    }
    all.forEach(Kept::drop);
  }

  private synchronized void forget(Kept kept) {
    programs.remove(kept.key, kept);
  }

  private static Thread newThread(Runnable work) {
    var thread = new Thread(null, work, "kernelbind-spark", 0, false);
    thread.setContextClassLoader(null);
    thread.setDaemon(true);
    return thread;
  }

  /** One program. Its lock is taken before that of the map. */
  private final class Kept {
    final Object key;
    private @Nullable Runnable closeHolder;
    private @Nullable Future<?> expiry;
    private boolean dropped;

    Kept(Object key) {
      this.key = key;
    }

    /** Returns false if it comes too late. */
    synchronized boolean renew(Supplier<Runnable> open, Duration linger) {
      if (dropped) {
        return false;
      }
      Runnable fresh;
      try {
        // It outlives the task on purpose, and is no user's to dispose of.
        fresh = LeakWatch.exempt(open);
      } catch (RuntimeException e) {
        drop();
        throw e;
      }
      release();
      closeHolder = fresh;
      expiry = timer.schedule(this::drop, linger.toMillis(), TimeUnit.MILLISECONDS);
      return true;
    }

    synchronized void drop() {
      dropped = true;
      forget(this);
      release();
    }

    private void release() {
      if (expiry != null) {
        expiry.cancel(false);
      }
      if (closeHolder != null) {
        closeHolder.run();
        closeHolder = null;
      }
    }
  }
}
