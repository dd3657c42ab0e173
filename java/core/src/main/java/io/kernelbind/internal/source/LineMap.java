package io.kernelbind.internal.source;

import io.kernelbind.Diagnostic;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Writes the marks that tie a joined text to the user's files, and reads them back. */
public final class LineMap {
  private static final String ORIGINAL = "//kernelbind ";
  private static final String ERROR = "kernelbind: ";
  private static final Pattern DIRECTIVE = Pattern.compile("#line (\\d{1,9}) \"(.*)\"");

  private static final Pattern CONTROL = Pattern.compile("\\p{Cntrl}");
  private static final Pattern SPECIAL = Pattern.compile("[\\\\\"?]");

  /** A line of one of the user's files. */
  public record Place(String file, int line, String text) {
    public Diagnostic error(String message) {
      return new Diagnostic(file, line, 1, Diagnostic.Severity.ERROR, message, text);
    }
  }

  /** Lines that follow on one mark: the first one's place, and its line and offset in the text. */
  private record Run(String file, int line, int joinedLine, int offset, int length) {}

  private final String joined;
  private final List<Run> runs = new ArrayList<>();

  public LineMap(String joined) {
    this.joined = joined;
    String file = "";
    int line = 1;
    int firstLine = 1;
    int firstOffset = 0;
    int joinedLine = 1;
    for (int at = 0; at < joined.length(); at = endOfLine(at) + 1, joinedLine++) {
      Matcher mark = joined.startsWith("#line ", at) ? DIRECTIVE.matcher(lineAt(at)) : null;
      if (mark != null && mark.matches()) {
        runs.add(new Run(file, line, firstLine, firstOffset, joinedLine - firstLine));
        file = unescape(mark.group(2));
        line = Integer.parseInt(mark.group(1));
        firstLine = joinedLine + 1;
        firstOffset = endOfLine(at) + 1;
      }
    }
    runs.add(new Run(file, line, firstLine, firstOffset, joinedLine - firstLine));
  }

  /** Says that the next line is this line of this file. */
  public static String directive(String file, int line) {
    return "#line " + line + " \"" + escape(file) + "\"\n";
  }

  /** Makes the names of the files in a folder relative to it. */
  public static String withoutFolder(String joined, String folder) {
    return joined.replaceAll("(?m)^(#line \\d+ \")" + Pattern.quote(escape(folder)), "$1");
  }

  /** Drops the marks, and with them the names of the files. */
  public static String strip(String joined) {
    return joined.replaceAll("(?m)^#(line \\d+ \"|error \"" + ERROR + ").*$", "");
  }

  /** Keeps a directive that has been replaced, to be shown in messages. */
  static String original(String directive) {
    return ORIGINAL + "#" + directive + " \t.\n";
  }

  /** Gives messages a text to quote for a file, whatever lines are later marked as that file's. */
  public static String quoted(String file, String text) {
    var lines = new StringBuilder(directive(file, 1));
    text.lines().forEach(line -> lines.append(ORIGINAL).append(line).append(" \t.\n"));
    return lines.toString();
  }

  /** Fails the build if the compiler reaches it. The quotes keep paths from starting comments. */
  public static String error(String message) {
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
    Place blank = null;
    for (Run run : runs) {
      if (line >= run.line() && line - run.line() < run.length() && run.file().equals(file)) {
        Place place = place(run, line - run.line());
        // A line that was replaced is there twice, and the user's own text comes first.
        if (!place.text().isEmpty()) {
          return place;
        }
        blank = place;
      }
    }
    return blank;
  }

  /** The place of a line of the joined text. */
  public @Nullable Place joined(int line) {
    for (Run run : runs) {
      int index = line - run.joinedLine();
      if (index >= 0 && index < run.length()) {
        return named(run.file(), run.line() + index);
      }
    }
    return null;
  }

  /** Visits every line but the marks, in the order of the joined text. */
  void forEach(Consumer<Place> action) {
    for (Run run : runs) {
      int at = run.offset();
      for (int index = 0; index < run.length(); index++) {
        action.accept(new Place(run.file(), run.line() + index, restore(lineAt(at))));
        at = endOfLine(at) + 1;
      }
    }
  }

  private Place place(Run run, int index) {
    int at = run.offset();
    for (int i = 0; i < index; i++) {
      at = endOfLine(at) + 1;
    }
    return new Place(run.file(), run.line() + index, restore(lineAt(at)));
  }

  private String lineAt(int offset) {
    return joined.substring(offset, endOfLine(offset));
  }

  private int endOfLine(int offset) {
    int end = joined.indexOf('\n', offset);
    return end < 0 ? joined.length() : end;
  }

  private static String restore(String text) {
    int mark = text.indexOf(ORIGINAL);
    return mark >= 0 && text.endsWith(" \t.")
        ? text.substring(0, mark) + text.substring(mark + ORIGINAL.length(), text.length() - 3)
        : text;
  }

  private static String escape(String text) {
    return SPECIAL.matcher(CONTROL.matcher(text).replaceAll(" ")).replaceAll("\\\\$0");
  }

  private static String unescape(String text) {
    return text.replaceAll("\\\\(.)", "$1");
  }
}
