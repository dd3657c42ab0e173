package io.kernelbind;

import org.jspecify.annotations.Nullable;

/** Refuses bad arguments of the public API. */
final class Checks {
  private Checks() {}

  static <T> T given(@Nullable T value, String name) {
    if (value == null) {
      throw new IllegalArgumentException(name + " is null");
    }
    return value;
  }

  static long atLeast(long least, long value, String name) {
    if (value < least) {
      throw new IllegalArgumentException(name + " is " + value + ", and must be at least " + least);
    }
    return value;
  }

  static void within(long from, long length, long size, String what) {
    if (from < 0 || length < 0 || length > size - from) {
      throw new IllegalArgumentException(
          length
              + " elements from index "
              + from
              + " do not lie within the "
              + size
              + " of "
              + what);
    }
  }

  /** The remedy for a package of a named module that reflection cannot reach. */
  static String howToOpen(Module module, String packageName) {
    Module ours = Checks.class.getModule();
    return "Add \"opens %s%s;\" to the module %s."
        .formatted(packageName, ours.isNamed() ? " to " + ours.getName() : "", module.getName());
  }

  static long product(long a, long b, String what) {
    if (Math.multiplyHigh(a, b) != 0 || a * b < 0) {
      throw new IllegalArgumentException(what + " is too large: " + a + " times " + b);
    }
    return a * b;
  }
}
