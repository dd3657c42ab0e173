package io.kernelbind.internal;

import java.security.AccessController;
import java.security.PrivilegedAction;

/** Threads that keep neither the process nor a class loader alive. */
public final class Daemons {
  private Daemons() {}

  /** Before JDK 24 a thread holds the class loaders on its maker's stack, unless told not to. */
  @SuppressWarnings("removal")
  public static Thread thread(String name, Runnable work) {
    PrivilegedAction<Thread> make = () -> new Thread(rootGroup(), work, name, 0, false);
    Thread thread =
        Runtime.version().feature() < 24 ? AccessController.doPrivileged(make) : make.run();
    thread.setContextClassLoader(null);
    thread.setDaemon(true);
    return thread;
  }

  /** A wait that may end early. */
  public interface Wait {
    boolean hasEnded() throws InterruptedException;
  }

  /** Waits whatever happens, and keeps an interrupt for later. */
  public static void await(Wait wait) {
    boolean interrupted = false;
    try {
      for (boolean ended = false; !ended; ) {
        try {
          ended = wait.hasEnded();
        } catch (InterruptedException e) {
          interrupted = true;
        }
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** The maker's own group may be one that its container interrupts or destroys. */
  private static ThreadGroup rootGroup() {
    ThreadGroup group = Thread.currentThread().getThreadGroup();
    while (group.getParent() != null) {
      group = group.getParent();
    }
    return group;
  }
}
