package io.kernelbind.internal;

import static io.kernelbind.internal.Checks.invalid;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the property {@code kernelbind.name}, or else the variable {@code KERNELBIND_NAME}. */
public final class Settings {
  private static final Pattern SIZE = Pattern.compile("(\\d{1,18})\\s*(?:([kmgt])i?)?b?");

  /** Each bind reads several settings, and spelling their names took longer than that. */
  private static final Map<String, Names> NAMES = new ConcurrentHashMap<>();

  private record Names(String property, String variable) {
    Names(String name) {
      this("kernelbind." + name, "KERNELBIND_" + name.toUpperCase(Locale.ROOT));
    }
  }

  private Settings() {}

  public static @Nullable String get(String name) {
    Names names = NAMES.computeIfAbsent(name, Names::new);
    String value = System.getProperty(names.property);
    value = value != null ? value : System.getenv(names.variable);
    return value == null || value.isBlank() ? null : value.strip();
  }

  /** A property that is given with no value, as in {@code -Dkernelbind.check}, is true. */
  public static boolean flag(String name, boolean otherwise) {
    String value = get(name);
    if (value == null) {
      return otherwise
          || System.getProperty(NAMES.computeIfAbsent(name, Names::new).property) != null;
    }
    return switch (value.toLowerCase(Locale.ROOT)) {
      case "true", "1", "on", "yes" -> true;
      case "false", "0", "off", "no" -> false;
      default -> throw wrong(name, value, "true or false");
    };
  }

  /** A time that is given in seconds. */
  public static long millis(String name, long otherwise) {
    String value = get(name);
    if (value != null && !value.matches("\\d{1,9}(\\.\\d+)?")) {
      throw wrong(name, value, "a number of seconds, such as 0 or 2.5");
    }
    return value == null ? otherwise : (long) Math.ceil(1000 * Double.parseDouble(value));
  }

  public static long bytes(String name, long otherwise) {
    String value = get(name);
    if (value == null) {
      return otherwise;
    }
    Matcher size = SIZE.matcher(value.toLowerCase(Locale.ROOT));
    if (!size.matches()) {
      throw wrong(name, value, "a number of bytes, such as 65536, 512m or 2g");
    }
    int shift = size.group(2) == null ? 0 : 10 * ("kmgt".indexOf(size.group(2)) + 1);
    return Checks.product(Long.parseLong(size.group(1)), 1L << shift, "kernelbind." + name);
  }

  /** One of the constants, spelt as {@code in-place} for {@code IN_PLACE}. */
  public static <E extends Enum<E>> @Nullable E choice(String name, E[] constants) {
    String value = get(name);
    if (value == null) {
      return null;
    }
    List<String> words =
        Stream.of(constants)
            .map(it -> it.name().toLowerCase(Locale.ROOT).replace('_', '-'))
            .toList();
    if (!words.contains(value)) {
      throw wrong(name, value, "one of " + String.join(", ", words));
    }
    return constants[words.indexOf(value)];
  }

  private static IllegalArgumentException wrong(String name, String value, String right) {
    return invalid("The setting kernelbind.%s is \"%s\", and must be %s", name, value, right);
  }
}
