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
    try {
      return VirtualThreads.offCarrier(work);
    } catch (Native.Failure failure) {
      String message = where + ": " + failure.text;
      throw switch (failure.kind) {
        case INVALID -> new IllegalArgumentException(message);
        case DISPOSED -> new IllegalStateException(message);
        case BUILD -> Values.get().buildException(message, failure.text);
        case DRIVER, SHORTAGE -> Values.get().deviceException(message, failure.status, false);
        case LOST -> Values.get().deviceException(message, failure.status, true);
        case CHECK, INTERNAL -> new KernelbindException(message);
      };
    }
  }

  public static void run(String where, Runnable work) {
    Boolean unused =
        call(
            where,
            () -> {
              work.run();
              return true;
            });
  }
}
