package io.kernelbind;

import io.kernelbind.Native.Failure;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Makes native calls: off a virtual thread's carrier, with room found, and with errors named. */
final class Driver {
  private Driver() {}

  /**
   * @param where what the user called, to begin a message with
   * @param device where to look for room if memory runs out
   */
  static <T extends @Nullable Object> T call(
      String where, @Nullable Device device, Supplier<T> work) {
    return call(where, device, 0, work);
  }

  /** {@code places} is how many the caller has among the device's background calls. */
  static <T extends @Nullable Object> T call(
      String where, @Nullable Device device, int places, Supplier<T> work) {
    try {
      return VirtualThreads.offCarrier(work);
    } catch (Failure failure) {
      if (failure.kind != Failure.Kind.SHORTAGE || device == null) {
        throw translate(where, failure.text, failure);
      }
      return VirtualThreads.offCarrier(() -> device.background.withNoneInFlight(places, () -> retry(where, device, work)));
    }
  }

  private static <T extends @Nullable Object> T retry(
      String where, Device device, Supplier<T> work) {
    for (boolean reclaimed = false; ; reclaimed = true) {
      try {
        return VirtualThreads.offCarrier(work);
      } catch (Failure failure) {
        if (failure.kind != Failure.Kind.SHORTAGE) {
          throw translate(where, failure.text, failure);
        }
        if (reclaimed) {
          throw translate(
              where, failure.text + ". " + device.name() + " has " + device.usage(), failure);
        }
        Resource.collect();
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
              message, failure.status, true);
      case CHECK, INTERNAL -> new KernelbindException(message);
    };
  }
}
