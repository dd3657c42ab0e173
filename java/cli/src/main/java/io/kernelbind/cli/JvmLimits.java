package io.kernelbind.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;

/** What a class file can hold. OpenCL C has no such limits. A declaration is "type name". */
final class JvmLimits {
  /** A method takes 255 words, of which {@code this} is one. */
  static final int METHOD_WORDS = 254;

  /** Records are made through method handles, and the handle takes a word too. */
  private static final int RECORD_WORDS = METHOD_WORDS - 1;

  private static final int TEXT_BYTES = 65_535;
  private static final int CODE_BYTES = 65_535;

  private JvmLimits() {}

  static int words(List<String> declarations) {
    return declarations.stream().mapToInt(it -> it.matches("(long|double) .*") ? 2 : 1).sum();
  }

  /** The names of a record's components are also kept together, as one text. */
  static boolean fitsRecord(List<String> components) {
    return words(components) <= RECORD_WORDS && bytes(String.join(";", components)) <= TEXT_BYTES;
  }

  /** Refuses a name or a string that is too long. */
  static String checkText(String text) {
    if (bytes(text) > TEXT_BYTES) {
      throw new IllegalArgumentException(
          "\"%.20s...\" has %s bytes, and Java allows a name or a string %s. Shorten it."
              .formatted(text, bytes(text), TEXT_BYTES));
    }
    return text;
  }

  /**
   * Refuses more methods than can be bound. The JDK implements an interface by a class that looks
   * them all up in one method, with at least this much code for each.
   */
  static void checkMethods(List<List<String>> methods) {
    long code = 0;
    for (List<String> parameters : methods) {
      code += 20;
      for (int i = 0; i < parameters.size(); i++) {
        boolean primitive = parameters.get(i).matches("[a-z]+ .*");
        code += (primitive ? 6 : 8) + (i > 5 ? 1 : 0);
      }
    }
    if (code > CODE_BYTES) {
      throw new IllegalArgumentException(
          "these kernels need "
              + methods.size()
              + " methods, with more parameters in all than the JDK can implement for one"
              + " interface. Split the file, or call its kernels by name with Device.load.");
    }
  }

  /** A class file spends six bytes on a character that takes four in UTF-8. */
  private static long bytes(String text) {
    return text.getBytes(UTF_8).length
        + text.chars().filter(c -> Character.isSurrogate((char) c)).count();
  }
}
