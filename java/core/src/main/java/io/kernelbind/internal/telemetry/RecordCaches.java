package io.kernelbind.internal.telemetry;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.runtime.ObjectMethods;
import java.util.List;

/**
 * JDK 17 remembers the record whose {@code equals}, {@code hashCode} or {@code toString} it linked
 * last, and so keeps that record's class loader alive (JDK-8078641).
 */
final class RecordCaches {
  private RecordCaches() {}

  /** Has the JDK remember a class of its own instead. */
  static void displace() {
    if (Runtime.version().feature() > 17) {
      return;
    }
    MethodHandle getter = MethodHandles.identity(String.class);
    for (String method : List.of("equals", "hashCode", "toString")) {
      try {
        ObjectMethods.bootstrap(
            MethodHandles.lookup(), method, MethodHandle.class, String.class, "text", getter);
      } catch (Throwable e) {
        // The loader then stays until the JDK links some other record.
      }
    }
  }
}
