package io.kernelbind.internal.source;

import static io.kernelbind.internal.Checks.invalid;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A program's defines, header folders and other options. Only the last go to the driver, because
 * drivers disagree about spaces and quotes in {@code -D} and {@code -I}.
 */
public final class BuildOptions {
  public static final BuildOptions NONE = new BuildOptions(null, new Flag(""));

  private static final Pattern MACRO = Pattern.compile("([A-Za-z_]\\w*)(\\([\\w, .]*\\))?");

  private sealed interface Item {}

  /** One macro. Its parameters are empty, or a list in parentheses. */
  record Define(String name, String parameters, String text) implements Item {}

  private record Folder(String path) implements Item {}

  private record Flag(String text) implements Item {}

  /** Each item is linked to those before it, so that adding copies nothing. */
  private final @Nullable BuildOptions before;

  private final Item last;

  /** Kept, since every bind looks its program up by it. */
  private volatile @Nullable List<Object> meaning;

  private BuildOptions(@Nullable BuildOptions before, Item last) {
    this.before = before;
    this.last = last;
  }

  /** The last definition of each name. */
  public List<Define> defines() {
    Map<String, Define> defines = new LinkedHashMap<>();
    for (Define define : all(Define.class)) {
      defines.remove(define.name());
      defines.put(define.name(), define);
    }
    return List.copyOf(defines.values());
  }

  public List<String> folders() {
    return all(Folder.class).stream().map(Folder::path).toList();
  }

  /** Adds {@code NAME} or {@code NAME=text}. */
  public BuildOptions define(String assignment) {
    int equals = assignment.indexOf('=');
    return equals < 0
        ? define(assignment.strip(), "1")
        : define(assignment.substring(0, equals).strip(), assignment.substring(equals + 1));
  }

  public BuildOptions define(String name, String text) {
    Matcher macro = MACRO.matcher(name);
    if (!macro.matches()) {
      throw invalid("\"%s\" is not a macro name. Use letters, digits and underscores.", name);
    }
    if (text.indexOf('\n') >= 0
        || text.indexOf('\r') >= 0
        || text.indexOf(0) >= 0
        || text.stripTrailing().endsWith("\\")
        || (text.contains("/*") && Lexer.endsInComment(text))) {
      throw invalid(
          "The text of the macro %s must be one complete line, with no NUL, open comment or final"
              + " backslash.",
          name);
    }
    String bare = name.substring(0, macro.end(1));
    return plus(new Define(bare, name.substring(bare.length()), text.strip()));
  }

  /** Adds the options of a command line. */
  public BuildOptions parse(String line) {
    List<String> words = words(line);
    BuildOptions result = this;
    int next = 0;
    while (next < words.size()) {
      String word = words.get(next++);
      if (!word.startsWith("-")) {
        throw invalid(
            "\"%s\" in \"%s\" is not a build option: options start with '-'.", word, line);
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
  public String driverLine() {
    return String.join(" ", all(Flag.class).stream().map(Flag::text).toList());
  }

  /** A driver's line with warnings off, because drivers count them on standard error. */
  public static String quiet(String driverLine) {
    return (driverLine.replaceAll("-Werror\\S*", "") + " -w").strip();
  }

  private BuildOptions add(String option) {
    if (!option.startsWith("-D") && !option.startsWith("-I")) {
      return plus(new Flag(option));
    }
    String value = option.substring(2).strip();
    if (value.isEmpty()) {
      throw invalid("The build option %s needs its value in the same string.", option);
    }
    return option.startsWith("-D") ? define(value) : plus(new Folder(value));
  }

  private BuildOptions plus(Item item) {
    return new BuildOptions(this, item);
  }

  private <T extends Item> Deque<T> all(Class<T> kind) {
    Deque<T> items = new ArrayDeque<>();
    for (BuildOptions link = this; link.before != null; link = link.before) {
      if (kind.isInstance(link.last)) {
        items.push(kind.cast(link.last));
      }
    }
    return items;
  }

  private List<Object> meaning() {
    List<Object> known = meaning != null ? meaning : List.of(defines(), folders(), driverLine());
    meaning = known;
    return known;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof BuildOptions that && meaning().equals(that.meaning());
  }

  @Override
  public int hashCode() {
    return meaning().hashCode();
  }

  /** Splits at spaces outside double quotes. A backslash escapes a quote and nothing else. */
  private static List<String> words(String line) {
    if (line.indexOf(0) >= 0) {
      throw invalid("A build option must not contain a NUL character.");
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
      throw invalid("The build option %s has an unclosed quote.", line);
    }
    if (!word.isEmpty()) {
      words.add(word.toString());
    }
    return words;
  }
}
