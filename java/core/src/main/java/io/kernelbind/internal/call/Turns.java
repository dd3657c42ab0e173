package io.kernelbind.internal.call;

import io.kernelbind.internal.jni.Task;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Has calls of kernels in Java take turns on the objects that they change atomically. Each works on
 * a copy, and so would undo what another had done meanwhile to the same element.
 */
public final class Turns {
  private static final ReentrantLock LOCK = new ReentrantLock();
  private static final Condition FREED = LOCK.newCondition();
  private static final Set<Object> TAKEN = Collections.newSetFromMap(new IdentityHashMap<>());
  private static final boolean MONITORS_PIN = Runtime.version().feature() < 24;
  private static volatile long ended;

  /** How many objects are taken, for a look with no lock. */
  private static volatile int count;

  private Turns() {}

  /**
   * Whether this thread must leave its turn to a worker. A virtual one that gave up its carrier in
   * its turn might never get another, once those that wait are pinned to them all.
   */
  static boolean needsWorker() {
    return MONITORS_PIN && Task.isOnVirtualThread();
  }

  /** How many turns have ended, which tells whether a copy may be out of date. */
  static long ended() {
    return ended;
  }

  /** Whether a call has its turn on this object now. */
  public static boolean isTaken(Object object) {
    if (count == 0) {
      return false;
    }
    LOCK.lock();
    try {
      return TAKEN.contains(object);
    } finally {
      LOCK.unlock();
    }
  }

  /** Takes them all at once, so that two calls cannot wait for each other. */
  static void take(List<Object> objects) {
    LOCK.lock();
    try {
      for (int index = 0; index < objects.size(); index++) {
        if (TAKEN.contains(objects.get(index))) {
          FREED.awaitUninterruptibly();
          index = -1;
        }
      }
      TAKEN.addAll(objects);
      count = TAKEN.size();
    } catch (OutOfMemoryError e) {
      end(objects);
      throw e;
    } finally {
      LOCK.unlock();
    }
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // The lock is held.
  static void end(List<Object> objects) {
    LOCK.lock();
    try {
      for (int index = 0; index < objects.size(); index++) {
        TAKEN.remove(objects.get(index));
      }
      count = TAKEN.size();
      ended++;
      FREED.signalAll();
    } finally {
      LOCK.unlock();
    }
  }
}
