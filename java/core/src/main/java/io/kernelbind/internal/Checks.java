package io.kernelbind.internal;

import io.kernelbind.BuildException;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Refuses bad arguments of the public API. */
public final class Checks {
  private Checks() {}

  @SuppressWarnings("AnnotateFormatMethod") // The annotation would be a dependency of the jar.
  public static IllegalArgumentException invalid(String format, @Nullable Object... arguments) {
    return new IllegalArgumentException(String.format(Locale.ROOT, format, arguments));
  }

  /** For a program that is refused before any compiler has seen it. */
  @SuppressWarnings("AnnotateFormatMethod")
  public static BuildException unbuildable(String format, @Nullable Object... arguments) {
    return new BuildException(String.format(Locale.ROOT, format, arguments), "");
  }

  /** A number with its noun, such as "1 element" or "2 elements". */
  public static String count(long number, String noun) {
    return number + " " + noun + (number == 1 ? "" : "s");
  }

  public static <T> T given(@Nullable T value, String name) {
    if (value == null) {
      throw invalid("%s is null", name);
    }
    return value;
  }

  public static long atLeast(long least, long value, String name) {
    if (value < least) {
      throw invalid("%s is %s, and must be at least %s", name, value, least);
    }
    return value;
  }

  public static void within(long from, long length, long size, String what) {
    if (from < 0 || length < 0 || length > size - from) {
      String part = count(length, "element") + " from index " + from;
      throw invalid("%s would not lie within the %s of %s", part, size, what);
    }
  }

  /** The remedy for a package of a named module that reflection cannot reach. */
  public static String howToOpen(Module module, String packageName) {
    Module ours = Checks.class.getModule();
    return "Add \"opens %s%s;\" to the module %s."
        .formatted(packageName, ours.isNamed() ? " to " + ours.getName() : "", module.getName());
  }

  public static long product(long a, long b, String what) {
    if (Math.multiplyHigh(a, b) != 0 || a * b < 0) {
      throw invalid("%s is too large: %s times %s", what, a, b);
    }
    return a * b;
  }
}
