package io.kernelbind.algorithms;

import io.kernelbind.DeviceArray;
import io.kernelbind.Scope;
import java.util.function.Consumer;
import java.util.function.Function;

/** Makes new arrays that lie where their input does, and join its scope. */
final class Results {
  private Results() {}

  /** As {@link #of}, for several calls that share one wait. */
  static Object ofBatch(
      Programs programs, Operand x, Element element, long length, Consumer<DeviceArray<?>> calls) {
    return of(
        programs, x, element, length, made -> programs.device.batch(() -> calls.accept(made)));
  }

  /** {@code calls} fills the result, and does not run for an empty one. */
  static Object of(
      Programs programs, Operand x, Element element, long length, Consumer<DeviceArray<?>> calls) {
    if (!x.isOnDevice() && length > Integer.MAX_VALUE - 8) {
      throw x.invalid("would give " + length + " elements, too many for a Java array");
    }
    return from(
        x,
        programs.scratch(element, length),
        made -> {
          if (length > 0) {
            calls.accept(made);
          }
          return made;
        });
  }

  /** Hands over what {@code finish} makes of an array, and disposes of that if it throws. */
  static Object from(
      Operand x, DeviceArray<?> made, Function<DeviceArray<?>, DeviceArray<?>> finish) {
    try {
      DeviceArray<?> result = finish.apply(made);
      if (x.array() instanceof DeviceArray<?> input) {
        return Scope.addBeside(input, result);
      }
      try (result) {
        return result.read();
      }
    } catch (RuntimeException | Error e) {
      made.dispose();
      throw e;
    }
  }
}
