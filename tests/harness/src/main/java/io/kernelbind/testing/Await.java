package io.kernelbind.testing;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Waits for what another thread brings about, with patience enough for a loaded machine. */
public final class Await {
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  private Await() {}

  /** Fails, naming {@code what}, unless the condition comes true. */
  public static void until(String what, BooleanSupplier condition) {
    if (!within(PATIENCE, condition)) {
      throw new AssertionError("Gave up waiting until " + what);
    }
  }

  /** The same, and collects garbage meanwhile. */
  public static void collectingUntil(String what, BooleanSupplier condition) {
    until(
        what,
        () -> {
          System.gc();
          return condition.getAsBoolean();
        });
  }

  /** Whether the condition comes true in time. */
  public static boolean within(Duration time, BooleanSupplier condition) {
    long deadline = System.nanoTime() + time.toNanos();
    for (long pause = 1; !condition.getAsBoolean(); pause = Math.min(2 * pause, 100)) {
      if (System.nanoTime() - deadline > 0) {
        return false;
      }
      LockSupport.parkNanos(Duration.ofMillis(pause).toNanos());
    }
    return true;
  }
}
