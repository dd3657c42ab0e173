package io.kernelbind.internal.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kernelbind.BuildException;
import io.kernelbind.Diagnostic;
import io.kernelbind.Diagnostic.Severity;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Rewrites the log of any driver's compiler in one form, with the user's own files and lines. */
public final class BuildLog {
  private static final int MAX_SHOWN = 20;
  private static final int MAX_PARSED = 200;
  private static final int MAX_WIDTH = 200;
  private static final int MAX_RAW = 4000;

  private static final String LEVEL = "(?:fatal )?(?<level>error|warning|note)";
  private static final String PLACE = "(?<file>.*?):(?<line>\\d{1,9}):(?<column>\\d{1,9})";

  /** PoCL's form, then Clang's own, which the others print. */
  private static final List<Pattern> FORMS =
      List.of(
          Pattern.compile(LEVEL + ": " + PLACE + "(?: <Spelling=.*?\\d>)?: (?<message>.*)"),
          Pattern.compile(PLACE + ": " + LEVEL + ": (?<message>.*)"));

  /** What drivers call the whole text if they ignore #line. */
  private static final Pattern WHOLE_TEXT =
      Pattern.compile("<kernel>|<stdin>|<program source>|<source>|\\d*|.*\\.cl");

  private BuildLog() {}

  /** The messages of a log about this joined text. */
  public static List<Diagnostic> parse(String log, String joined) {
    LineMap map = new LineMap(joined);
    List<Diagnostic> diagnostics = new ArrayList<>();
    for (String line : log.lines().toList()) {
      for (Pattern form : FORMS) {
        Matcher match = form.matcher(line.strip());
        if (diagnostics.size() < MAX_PARSED && match.matches()) {
          diagnostics.add(diagnostic(match, map));
          break;
        }
      }
    }
    return diagnostics;
  }

  /** The exception for a failed build. It shows the raw log too if no error has a place. */
  public static BuildException failure(String headline, List<Diagnostic> diagnostics, String log) {
    boolean placed = diagnostics.stream().anyMatch(d -> d.severity() == Severity.ERROR);
    List<Diagnostic> shown = placed ? errorsWithNotes(diagnostics) : diagnostics;
    StringBuilder message = new StringBuilder(headline);
    shown.stream().limit(MAX_SHOWN).forEach(diagnostic -> show(diagnostic, message));
    if (shown.size() > MAX_SHOWN) {
      message.append("\nThere are more messages in log().");
    }
    if (!placed && !log.isBlank()) {
      message.append('\n').append(log.substring(0, Math.min(log.length(), MAX_RAW)).strip());
    }
    return new BuildException(message.toString(), log, diagnostics);
  }

  /** The exception for a fault that is found in a file before any compiler sees it. */
  static BuildException failure(String file, String text, int line, String message) {
    String sourceLine = text.lines().skip(line - 1L).findFirst().orElse("");
    Diagnostic error = new LineMap.Place(file, line, sourceLine).error(message);
    return failure("Cannot build " + file + ":", List.of(error), "");
  }

  private static List<Diagnostic> errorsWithNotes(List<Diagnostic> diagnostics) {
    List<Diagnostic> kept = new ArrayList<>();
    boolean keep = false;
    for (Diagnostic diagnostic : diagnostics) {
      if (diagnostic.severity() != Severity.NOTE) {
        keep = diagnostic.severity() == Severity.ERROR;
      }
      if (keep) {
        kept.add(diagnostic);
      }
    }
    return kept;
  }

  private static Diagnostic diagnostic(Matcher match, LineMap map) {
    String file = match.group("file");
    int line = Integer.parseInt(match.group("line"));
    int column = Math.max(1, Integer.parseInt(match.group("column")));
    Severity severity =
        switch (match.group("level")) {
          case "error" -> Severity.ERROR;
          case "warning" -> Severity.WARNING;
          default -> Severity.NOTE;
        };
    String reported = match.group("message");
    String message = LineMap.message(reported);
    LineMap.Place place = map.named(file, line);
    if (place == null && WHOLE_TEXT.matcher(file).matches()) {
      place = map.joined(line);
    }
    if (place == null) {
      return new Diagnostic(file, line, column, severity, message, "");
    }
    // Compilers count bytes.
    byte[] bytes = place.text().getBytes(UTF_8);
    int before = new String(bytes, 0, Math.min(column - 1, bytes.length), UTF_8).length();
    return new Diagnostic(place.file(), place.line(), before + 1, severity, message, place.text());
  }

  private static void show(Diagnostic diagnostic, StringBuilder message) {
    message.append('\n').append(diagnostic);
    String text = diagnostic.sourceLine();
    if (text.isBlank()) {
      return;
    }
    int caret = Math.min(diagnostic.column() - 1, text.length());
    int from = text.length() > MAX_WIDTH ? Math.max(0, caret - MAX_WIDTH / 2) : 0;
    message.append('\n').append(text, from, Math.min(text.length(), from + MAX_WIDTH));
    message.append('\n').append(text.substring(from, caret).replaceAll("[^\t]", " ")).append('^');
  }
}
