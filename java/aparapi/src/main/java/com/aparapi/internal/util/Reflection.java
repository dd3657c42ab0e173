package com.aparapi.internal.util;

/** Names classes. */
public final class Reflection {
  private Reflection() {}

  /** Returns the name after the package, or after the outer class if the class has a name. */
  public static String getSimpleName(Class<?> type) {
    String name = type.getName();
    return type.isAnonymousClass()
        ? name.substring(name.lastIndexOf('.') + 1)
        : type.getSimpleName();
  }
}
