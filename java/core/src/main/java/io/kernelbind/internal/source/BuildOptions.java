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
  public static final BuildOptions NONE =
      new BuildOptions(new Lists(List.of(), List.of(), List.of()));

  private static final Pattern MACRO = Pattern.compile("([A-Za-z_]\\w*)(\\([\\w, .]*\\))?");

  private sealed interface Item {}

  /** One macro. Its parameters are empty, or a list in parentheses. */
  record Define(String name, String parameters, String text) implements Item {}

  private record Folder(String path) implements Item {}

  private record Flag(String text) implements Item {}

  /** The items so far: a list, or one more after others, so that adding copies nothing. */
  private sealed interface Items {}

  private record Lists(List<Define> defines, List<String> folders, List<String> flags)
      implements Items {}

  private record Added(BuildOptions before, Item item) implements Items {}

  /** Becomes lists when it is first read. Threads that race make equal, immutable values. */
  private Items items;

  private BuildOptions(Items items) {
    this.items = items;
  }

  public List<Define> defines() {
    return all().defines();
  }

  public List<String> folders() {
    return all().folders();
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
    return String.join(" ", all().flags());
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
    return new BuildOptions(new Added(this, item));
  }

  private Lists all() {
    Deque<Item> added = new ArrayDeque<>();
    Items link = items;
    while (link instanceof Added last) {
      added.push(last.item());
      link = last.before().items;
    }
    Lists all = added.isEmpty() ? (Lists) link : merge((Lists) link, added);
    items = all;
    return all;
  }

  private static Lists merge(Lists earlier, Deque<Item> items) {
    Map<String, Define> defines = new LinkedHashMap<>();
    earlier.defines().forEach(define -> defines.put(define.name(), define));
    List<String> folders = new ArrayList<>(earlier.folders());
    List<String> flags = new ArrayList<>(earlier.flags());
    for (Item item : items) {
      if (item instanceof Define define) {
        defines.remove(define.name());
        defines.put(define.name(), define);
      } else if (item instanceof Folder folder) {
        folders.add(folder.path());
      } else if (item instanceof Flag flag) {
        flags.add(flag.text());
      }
    }
    return new Lists(List.copyOf(defines.values()), List.copyOf(folders), List.copyOf(flags));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof BuildOptions that && all().equals(that.all());
  }

  @Override
  public int hashCode() {
    return all().hashCode();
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
