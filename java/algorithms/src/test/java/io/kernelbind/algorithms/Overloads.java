package io.kernelbind.algorithms;

import io.kernelbind.DeviceArray;
import java.lang.invoke.MethodType;
import java.lang.reflect.InvocationTargetException;
import java.util.stream.Stream;

/**
 * Calls the overload that the compiler would choose, for tests that run over every type of array.
 */
final class Overloads {
  private Overloads() {}

  static Object call(Object target, String name, Object... arguments) {
    Class<?>[] types =
        Stream.of(arguments)
            .map(it -> it instanceof DeviceArray ? DeviceArray.class : it.getClass())
            .toArray(Class<?>[]::new);
    try {
      Class<?>[] unboxed = MethodType.methodType(void.class, types).unwrap().parameterArray();
      return target.getClass().getMethod(name, unboxed).invoke(target, arguments);
    } catch (InvocationTargetException e) {
      throw e.getCause() instanceof RuntimeException thrown ? thrown : new RuntimeException(e);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(name, e);
    }
  }
}
