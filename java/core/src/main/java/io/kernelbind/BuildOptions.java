package io.kernelbind;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A program's defines, header folders and other options. Only the last go to the driver, because
 * drivers disagree about spaces and quotes in {@code -D} and {@code -I}.
 */
record BuildOptions(List<Define> defines, List<String> folders, List<String> flags) {
  static final BuildOptions NONE = new BuildOptions(List.of(), List.of(), List.of());

  private static final Pattern MACRO = Pattern.compile("([A-Za-z_]\\w*)(\\([\\w, .]*\\))?");

  /** One macro. Its parameters are empty, or a list in parentheses. */
  record Define(String name, String parameters, String text) {}

  /** Adds {@code NAME} or {@code NAME=text}. */
  BuildOptions define(String assignment) {
    int equals = assignment.indexOf('=');
    return equals < 0
        ? define(assignment.strip(), "1")
        : define(assignment.substring(0, equals).strip(), assignment.substring(equals + 1));
  }

  BuildOptions define(String name, String text) {
    Matcher macro = MACRO.matcher(name);
    if (!macro.matches()) {
      throw new IllegalArgumentException(
          "\"" + name + "\" is not a macro name. Use letters, digits and underscores.");
    }
    if (text.indexOf('\n') >= 0
        || text.indexOf('\r') >= 0
        || text.indexOf(0) >= 0
        || text.stripTrailing().endsWith("\\")
        || (text.contains("/*") && Lexer.endsInComment(text))) {
      throw new IllegalArgumentException(
          "The text of the macro "
              + name
              + " must be one complete line, with no NUL, open comment or final backslash.");
    }
    String bare = name.substring(0, macro.end(1));
    List<Define> all = new ArrayList<>(defines);
    all.removeIf(define -> define.name().equals(bare));
    all.add(new Define(bare, name.substring(bare.length()), text.strip()));
    return new BuildOptions(List.copyOf(all), folders, flags);
  }

  /** Adds the options of a command line. */
  BuildOptions parse(String line) {
    List<String> words = words(line);
    BuildOptions result = this;
    int next = 0;
    while (next < words.size()) {
      String word = words.get(next++);
      if (!word.startsWith("-")) {
        throw new IllegalArgumentException(
            "\"%s\" in \"%s\" is not a build option: options start with '-'."
                .formatted(word, line));
      }
      // What follows an option belongs to it, so a folder's name may have spaces.
      StringBuilder whole = new StringBuilder(word);
      while (next < words.size() && !words.get(next).startsWith("-")) {
        whole.append(' ').append(words.get(next++));
      }
      result = result.add(whole.toString());
    }
    return result;
  }

  /** The options for the driver. */
  String driverLine() {
    return String.join(" ", flags);
  }

  /** Turns warnings off unless they are errors, because drivers count them on standard error. */
  static String quiet(String driverLine) {
    return driverLine.contains("-Werror") ? driverLine : (driverLine + " -w").strip();
  }

  private BuildOptions add(String option) {
    if (!option.startsWith("-D") && !option.startsWith("-I")) {
      return new BuildOptions(defines, folders, plus(flags, option));
    }
    String value = option.substring(2).strip();
    if (value.isEmpty()) {
      throw new IllegalArgumentException(
          "The build option " + option + " needs its value in the same string.");
    }
    return option.startsWith("-D")
        ? define(value)
        : new BuildOptions(defines, plus(folders, value), flags);
  }

  private static List<String> plus(List<String> list, String item) {
    List<String> all = new ArrayList<>(list);
    all.add(item);
    return List.copyOf(all);
  }

  /** Splits at spaces outside double quotes. A backslash escapes a quote and nothing else. */
  private static List<String> words(String line) {
    if (line.indexOf(0) >= 0) {
      throw new IllegalArgumentException("A build option must not contain a NUL character.");
    }
    List<String> words = new ArrayList<>();
    StringBuilder word = new StringBuilder();
    boolean quoted = false;
    int at = 0;
    while (at < line.length()) {
      char c = line.charAt(at++);
      if (c == '\\' && line.startsWith("\"", at)) {
        word.append(line.charAt(at++));
      } else if (c == '"') {
        quoted = !quoted;
      } else if (quoted || !Character.isWhitespace(c)) {
        word.append(c);
      } else if (!word.isEmpty()) {
        words.add(word.toString());
        word.setLength(0);
      }
    }
    if (quoted) {
      throw new IllegalArgumentException("The build option " + line + " has an unclosed quote.");
    }
    if (!word.isEmpty()) {
      words.add(word.toString());
    }
    return words;
  }
}
