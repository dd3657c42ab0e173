package io.kernelbind;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Writes the marks that tie a joined text to the user's files, and reads them back. */
final class LineMap {
  private static final String ORIGINAL = "//kernelbind ";
  private static final String ERROR = "kernelbind: ";
  private static final Pattern DIRECTIVE = Pattern.compile("#line (\\d{1,9}) \"(.*)\"");

  /** A line of one of the user's files. */
  record Place(String file, int line, String text) {
    Diagnostic error(String message) {
      return new Diagnostic(file, line, 1, Diagnostic.Severity.ERROR, message, text);
    }
  }

  private final List<String> lines;
  private final Set<String> files = new HashSet<>();

  LineMap(String joined) {
    lines = joined.lines().toList();
    for (String line : lines) {
      Matcher directive = DIRECTIVE.matcher(line);
      if (directive.matches()) {
        files.add(unescape(directive.group(2)));
      }
    }
  }

  /** Says that the next line is this line of this file. */
  static String directive(String file, int line) {
    return "#line " + line + " \"" + escape(file) + "\"\n";
  }

  /** Makes the names of the files in a folder relative to it. */
  static String withoutFolder(String joined, String folder) {
    return joined.replaceAll("(?m)^(#line \\d+ \")" + Pattern.quote(escape(folder)), "$1");
  }

  /** Keeps a directive that has been replaced, to be shown in messages. */
  static String original(String directive) {
    return ORIGINAL + "#" + directive + " \t.\n";
  }

  /** Fails the build if the compiler reaches it. The quotes keep paths from starting comments. */
  static String error(String message) {
    return "#error \"" + ERROR + escape(message) + "\"";
  }

  /** Undoes {@link #error} in a message of the compiler's. */
  static String message(String reported) {
    int start = reported.indexOf("\"" + ERROR);
    return start >= 0 && reported.endsWith("\"")
        ? unescape(reported.substring(start + 1 + ERROR.length(), reported.length() - 1))
        : reported;
  }

  /** The place that a compiler reports, or null if that is not in the user's files. */
  @Nullable Place named(String file, int line) {
    return files.contains(file) ? find(file, line) : null;
  }

  /** The place of a line of the joined text. */
  @Nullable Place joined(int line) {
    Place place = find(null, line);
    // A line that was replaced is there twice, and the user's own text comes first.
    return place == null ? null : find(place.file(), place.line());
  }

  private @Nullable Place find(@Nullable String wantedFile, int wantedLine) {
    String file = "";
    int line = 1;
    Place blank = null;
    for (int i = 0; i < lines.size(); i++) {
      String text = lines.get(i);
      Matcher directive = DIRECTIVE.matcher(text);
      if (directive.matches()) {
        file = unescape(directive.group(2));
        line = Integer.parseInt(directive.group(1));
        continue;
      }
      if (wantedFile == null
          ? i + 1 == wantedLine
          : line == wantedLine && file.equals(wantedFile)) {
        if (!text.isEmpty()) {
          return new Place(file, line, restore(text));
        }
        blank = new Place(file, line, "");
      }
      line++;
    }
    return blank;
  }

  private static String restore(String text) {
    int mark = text.indexOf(ORIGINAL);
    return mark >= 0 && text.endsWith(" \t.")
        ? text.substring(0, mark) + text.substring(mark + ORIGINAL.length(), text.length() - 3)
        : text;
  }

  private static String escape(String text) {
    return text.replaceAll("\\p{Cntrl}", " ").replaceAll("[\\\\\"?]", "\\\\$0");
  }

  private static String unescape(String text) {
    return text.replaceAll("\\\\(.)", "$1");
  }
}
