package io.kernelbind.internal.binding;

import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;

/** The methods that every binding has, which an interface may declare again. */
public enum BuiltIn {
  DISPOSE,
  RELEASE,
  PROFILE,
  EQUALS,
  HASH_CODE,
  TO_STRING;

  public static @Nullable BuiltIn of(Method method) {
    boolean takesObject =
        method.getParameterCount() == 1 && method.getParameterTypes()[0] == Object.class;
    return switch (method.getName()
        + (takesObject ? "(Object)" : method.getParameterCount() == 0 ? "()" : "(...)")) {
      case "dispose()", "close()" -> DISPOSE;
      case "release(Object)" -> RELEASE;
      case "profile()" -> PROFILE;
      case "equals(Object)" -> EQUALS;
      case "hashCode()" -> HASH_CODE;
      case "toString()" -> TO_STRING;
      default -> null;
    };
  }
}
