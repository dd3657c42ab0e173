package io.kernelbind.internal.lifetime;

import io.kernelbind.internal.Daemons;
import io.kernelbind.internal.jni.Native;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Runs the user's code before each of a device's contexts is released. The native library cannot
 * call Java from its own threads, so it keeps such a context until a thread here has seen it fall
 * out of use.
 */
public final class ReleaseHooks {
  private static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

  private final int device;
  private final Set<Runnable> hooks = new CopyOnWriteArraySet<>();

  /** The oldest first. There are several only after a device has been lost. */
  private final List<Long> contexts = new CopyOnWriteArrayList<>();

  /** Held while the hooks run, so that no borrower uses a library that is dropping its state. */
  private final ReentrantLock running = new ReentrantLock();

  private boolean inHooks;
  private boolean watching;

  ReleaseHooks(int device) {
    this.device = device;
  }

  public void add(Runnable hook) {
    hooks.add(hook);
    contextMayBeNew();
  }

  /** To be called while something is open on the device. It waits for hooks that are running. */
  public void contextMayBeNew() {
    if (hooks.isEmpty()) {
      return;
    }
    running.lock();
    try {
      runIfDue();
      long kept =
          Native.keepContext(device, contexts.isEmpty() ? 0 : contexts.get(contexts.size() - 1));
      if (kept != 0) {
        contexts.add(kept);
        if (!watching) {
          Daemons.thread("kernelbind-release", this::watch).start();
          watching = true;
        }
      }
    } finally {
      running.unlock();
    }
  }

  public void runIfDue() {
    if (contexts.isEmpty()) {
      return;
    }
    running.lock();
    try {
      for (Long context : List.copyOf(contexts)) {
        // A hook may itself trim the device.
        if (!inHooks && !Native.isContextInUse(context)) {
          inHooks = true;
          try {
            hooks.forEach(ReleaseHooks::run);
          } finally {
            inHooks = false;
            contexts.remove(context);
            Native.releaseContext(context);
          }
        }
      }
    } finally {
      running.unlock();
    }
  }

  private static void run(Runnable hook) {
    try {
      hook.run();
    } catch (RuntimeException | LinkageError e) {
      System.getLogger("io.kernelbind")
          .log(Level.WARNING, "A hook of Device.beforeRelease threw", e);
    }
  }

  private void watch() {
    for (boolean goesOn = true; goesOn; ) {
      Thread.interrupted();
      LockSupport.parkNanos(TICK_NANOS);
      runIfDue();
      running.lock();
      try {
        watching = !contexts.isEmpty();
        goesOn = watching;
      } finally {
        running.unlock();
      }
    }
  }
}
