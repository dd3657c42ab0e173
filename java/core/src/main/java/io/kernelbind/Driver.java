package io.kernelbind;

import io.kernelbind.Native.Failure;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Makes native calls: off a virtual thread's carrier, with room found, and with errors named. */
final class Driver {
  /** Other threads may keep taking the memory that background calls give back. */
  private static final int MOST_WAITS = 1000;

  private Driver() {}

  /**
   * @param where what the user called, to begin a message with
   * @param device where to look for room if memory runs out
   */
  static <T extends @Nullable Object> T call(
      String where, @Nullable Device device, Supplier<T> work) {
    boolean reclaimed = false;
    for (int waits = 0; ; waits++) {
      try {
        return VirtualThreads.offCarrier(work);
      } catch (Failure failure) {
        if (failure.kind != Failure.Kind.SHORTAGE || device == null) {
          throw translate(where, failure.text, failure);
        }
        if (waits < MOST_WAITS && device.background.awaitAll()) {
          continue;
        }
        if (reclaimed) {
          throw translate(
              where, failure.text + ". " + device.name() + " has " + device.usage(), failure);
        }
        Resource.reclaim();
        reclaimed = true;
      }
    }
  }

  static void run(String where, Runnable work) {
    Boolean unused =
        call(
            where,
            null,
            () -> {
              work.run();
              return true;
            });
  }

  private static RuntimeException translate(String where, String text, Failure failure) {
    String message = where + ": " + text;
    return switch (failure.kind) {
      case INVALID -> new IllegalArgumentException(message);
      case DISPOSED -> new IllegalStateException(message);
      case BUILD -> new BuildException(message, text);
      case DRIVER, SHORTAGE -> new DeviceException(message, failure.status, false);
      case LOST ->
          new DeviceException(
              message + "; dispose of what is open on it, and bind again", failure.status, true);
      case CHECK, INTERNAL -> new KernelbindException(message);
    };
  }
}
