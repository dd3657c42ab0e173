package io.kernelbind.internal.jni;

import io.kernelbind.KernelbindException;
import io.kernelbind.internal.Values;
import io.kernelbind.internal.VirtualThreads;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Makes native calls: off a virtual thread's carrier, and with errors as public exceptions. */
public final class Bridge {
  private Bridge() {}

  /** {@code where} is what the user called, and begins any message. */
  public static <T extends @Nullable Object> T call(String where, Supplier<T> work) {
    return call(where, where, work);
  }

  /**
   * For a call that may wait long, with its cause as {@link VirtualThreads#offCarrier} takes it.
   */
  public static <T extends @Nullable Object> T call(String where, Object cause, Supplier<T> work) {
    try {
      return VirtualThreads.offCarrier(cause, work);
    } catch (Native.Failure failure) {
      throw exception(where, failure);
    }
  }

  public static RuntimeException exception(String where, Native.Failure failure) {
    String message = where + ": " + failure.text;
    return switch (failure.kind) {
      case INVALID -> new IllegalArgumentException(message);
      case DISPOSED -> new IllegalStateException(message);
      case BUILD -> Values.get().buildException(message, failure.text);
      case DRIVER, SHORTAGE -> Values.get().deviceException(message, failure.status, false);
      case LOST -> Values.get().deviceException(message, failure.status, true);
      case CHECK, INTERNAL -> new KernelbindException(message);
    };
  }

  public static void run(String where, Runnable work) {
    run(where, where, work);
  }

  public static void run(String where, Object cause, Runnable work) {
    Boolean unused =
        call(
            where,
            cause,
            () -> {
              work.run();
              return true;
            });
  }
}
