package io.kernelbind.internal.source;

import io.kernelbind.Diagnostic;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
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

  /** The place of each line of the joined text, or null for a mark. */
  private final List<@Nullable Place> places = new ArrayList<>();

  public LineMap(String joined) {
    String file = "";
    int line = 1;
    for (String text : joined.lines().toList()) {
      Matcher mark = DIRECTIVE.matcher(text);
      if (mark.matches()) {
        places.add(null);
        file = unescape(mark.group(2));
        line = Integer.parseInt(mark.group(1));
      } else {
        places.add(new Place(file, line++, restore(text)));
      }
    }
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

  /**
   * The place that a compiler reports, or null if that is not in the user's files. On Windows,
   * recent Clang gives a file's name as its mark spells it, with each backslash doubled.
   */
  @Nullable Place named(String file, int line) {
    // A line that was replaced is there twice, and the user's own text comes first.
    return places()
        .filter(place -> place.line() == line)
        .filter(place -> place.file().equals(file) || escape(place.file()).equals(file))
        .reduce((first, later) -> first.text().isEmpty() ? later : first)
        .orElse(null);
  }

  /** The place of a line of the joined text. */
  public @Nullable Place joined(int line) {
    Place place = line >= 1 && line <= places.size() ? places.get(line - 1) : null;
    return place == null ? null : named(place.file(), place.line());
  }

  /** Every line but the marks, in the order of the joined text. */
  Stream<Place> places() {
    return places.stream().filter(Objects::nonNull);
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
