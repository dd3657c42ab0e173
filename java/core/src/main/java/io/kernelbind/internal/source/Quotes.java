package io.kernelbind.internal.source;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Makes Oclgrind quote the right line. It reports a fault's line number as the #line marks give it,
 * but quotes the line of that number in the whole text.
 */
public final class Quotes {
  /** A #line of the user's own can name any number, and all lines up to it would be needed. */
  private static final int MAX_LINE = 1 << 20;

  private Quotes() {}

  /**
   * Puts a comment before a joined text whose nth line repeats the user's nth line. Where several
   * files have code on that line, it shows each with the name of its file.
   */
  public static String before(String joined) {
    TreeMap<Integer, Map<String, String>> lines = new TreeMap<>();
    for (LineMap.Place place : new LineMap(joined).places().toList()) {
      String text = place.text().strip();
      boolean code = !text.isEmpty() && !text.startsWith("#") && !text.startsWith("//");
      if (code && place.line() <= MAX_LINE) {
        lines.computeIfAbsent(place.line(), n -> new LinkedHashMap<>()).put(place.file(), text);
      }
    }
    StringBuilder comment = new StringBuilder("/*");
    int last = lines.isEmpty() ? 0 : lines.lastKey();
    for (int line = 1; line <= last; line++) {
      String quote = quote(lines.getOrDefault(line, Map.of()));
      // Spaces keep a quote from starting or ending a comment, even if its line is continued.
      comment.append(' ').append(quote.replace("*/", "* /").replace("/*", "/ *")).append('\n');
    }
    return comment.append(" */\n").append(joined).toString();
  }

  private static String quote(Map<String, String> byFile) {
    List<String> parts = new ArrayList<>();
    byFile.forEach((file, text) -> parts.add(byFile.size() == 1 ? text : "[" + file + "] " + text));
    return String.join("  ", parts);
  }
}
