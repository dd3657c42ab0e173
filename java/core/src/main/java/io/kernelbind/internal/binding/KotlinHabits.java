package io.kernelbind.internal.binding;

import static io.kernelbind.internal.Checks.invalid;

import java.lang.reflect.Method;
import java.util.stream.Stream;

/** What Kotlin's compiler makes of a declaration, known by name so that Kotlin is no dependency. */
final class KotlinHabits {
  private KotlinHabits() {}

  /** A method that takes a {@code UInt} or another value class gets a dash and a hash. */
  static String sourceName(Method method) {
    int dash = method.getName().indexOf('-');
    return dash < 0 ? method.getName() : method.getName().substring(0, dash);
  }

  static void refuseSuspend(Method method) {
    if (Stream.of(method.getParameterTypes())
        .anyMatch(type -> type.getName().equals("kotlin.coroutines.Continuation"))) {
      throw invalid("it is a suspend function; return a CompletableFuture, and await() that");
    }
  }

  static void refuseDataClass(Class<?> type) {
    if (type.isArray()) {
      refuseDataClass(type.getComponentType());
    } else if (!type.isRecord()
        && Stream.of(type.getMethods())
            .anyMatch(method -> sourceName(method).equals("component1"))) {
      throw invalid("%s is a data class, and no record; mark it @JvmRecord", type.getSimpleName());
    }
  }
}
