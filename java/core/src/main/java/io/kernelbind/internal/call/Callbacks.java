package io.kernelbind.internal.call;

import java.util.concurrent.TimeUnit;

/**
 * Bounds the threads that run futures' callbacks, by holding back new background calls while many
 * do. The callbacks may be waiting for those very calls, so the limit rises if none ends.
 */
final class Callbacks {
  static final String THREAD = "kernelbind-background";

  private static final int MOST = 64;
  private static final long STANDSTILL_MILLIS = 1000;

  private static int running;
  private static int limit = MOST;
  private static long lastProgress = System.nanoTime();

  private Callbacks() {}

  /** A callback's own calls go ahead, since it cannot end before they do. */
  static synchronized void awaitRoom() {
    boolean interrupted = false;
    while (running >= limit && !Thread.currentThread().getName().equals(THREAD)) {
      long still = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - lastProgress);
      if (still >= STANDSTILL_MILLIS) {
        limit = running + MOST;
        lastProgress = System.nanoTime();
      } else {
        try {
          Callbacks.class.wait(STANDSTILL_MILLIS - still);
        } catch (InterruptedException e) {
          interrupted = true;
        }
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  static synchronized void begin() {
    if (running++ < MOST) {
      lastProgress = System.nanoTime();
    }
  }

  static synchronized void end() {
    running--;
    limit = Math.min(limit, running + MOST);
    lastProgress = System.nanoTime();
    Callbacks.class.notifyAll();
  }
}
