package io.kernelbind;

import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The settings that a binding or an array takes when it is made, and the means to read any other.
 *
 * @param way the index of the forced way of transfer, or -1
 * @param checked whether checked mode is on
 */
record Settings(int way, boolean checked) {
  /** The order is shared with the native library. */
  private static final List<String> WAYS =
      List.of("in-place", "shared", "mapped", "staged", "chunked", "registered");

  private static final Pattern SIZE = Pattern.compile("(\\d{1,18})\\s*(?:([kmgt])i?)?b?");
  private static final long DEFAULT_LINGER_MILLIS = 3000;

  /** Reads the settings, and passes on those that hold for the whole process. */
  static Settings current() {
    Native.limit(lingerMillis(), budget());
    String transfer = get("transfer");
    int way = transfer == null ? -1 : WAYS.indexOf(transfer);
    if (transfer != null && way < 0) {
      throw wrong("transfer", transfer, "one of " + String.join(", ", WAYS));
    }
    return new Settings(way, flag("check"));
  }

  boolean forcesRegistration() {
    return way == WAYS.size() - 1;
  }

  /** The property {@code kernelbind.name}, or else the variable {@code KERNELBIND_NAME}. */
  static @Nullable String get(String name) {
    String value = find(name);
    return value == null || value.isBlank() ? null : value.strip();
  }

  /** A property that is given with no value, as in {@code -Dkernelbind.check}, is true. */
  static boolean flag(String name) {
    return flag(name, false);
  }

  static boolean flag(String name, boolean otherwise) {
    String value = get(name);
    if (value == null) {
      return otherwise || System.getProperty("kernelbind." + name) != null;
    }
    return switch (value.toLowerCase(Locale.ROOT)) {
      case "true", "1", "on", "yes" -> true;
      case "false", "0", "off", "no" -> false;
      default -> throw wrong(name, value, "true or false");
    };
  }

  private static @Nullable String find(String name) {
    String property = System.getProperty("kernelbind." + name);
    return property != null
        ? property
        : System.getenv("KERNELBIND_" + name.toUpperCase(Locale.ROOT));
  }

  private static long lingerMillis() {
    String value = get("linger");
    if (value == null) {
      return DEFAULT_LINGER_MILLIS;
    }
    if (!value.matches("\\d{1,9}(\\.\\d+)?")) {
      throw wrong("linger", value, "a number of seconds, such as 0 or 2.5");
    }
    return (long) Math.ceil(1000 * Double.parseDouble(value));
  }

  private static long budget() {
    String value = get("memory");
    if (value == null) {
      return Long.MAX_VALUE;
    }
    Matcher size = SIZE.matcher(value.toLowerCase(Locale.ROOT));
    if (!size.matches()) {
      throw wrong("memory", value, "a number of bytes, such as 65536, 512m or 2g");
    }
    int shift = size.group(2) == null ? 0 : 10 * ("kmgt".indexOf(size.group(2)) + 1);
    return Checks.product(Long.parseLong(size.group(1)), 1L << shift, "kernelbind.memory");
  }

  private static IllegalArgumentException wrong(String name, String value, String right) {
    return new IllegalArgumentException(
        "The setting kernelbind." + name + " is \"" + value + "\", and must be " + right);
  }
}
