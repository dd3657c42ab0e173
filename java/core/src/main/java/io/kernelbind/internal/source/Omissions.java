package io.kernelbind.internal.source;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;

/**
 * The parts of a program that are left out of its joined text until the compiler is seen to reach
 * them. Headers that include each other under conditions would otherwise be pasted exponentially
 * often. A part is named by the way that leads to it, which is the same in each attempt.
 */
final class Omissions {
  private static final String MARK = "kernelbind_part_";

  private final Map<String, Integer> reached = new HashMap<>();
  private final List<String> omitted = new ArrayList<>();

  private int round;

  /** The round of questions, from 1, in which the compiler reached a part; or 0 if it has not. */
  int roundOf(String part) {
    return reached.getOrDefault(part, 0);
  }

  /** The line that stands in for a part. It shows later whether the compiler came by. */
  String omit(String part) {
    omitted.add(part);
    return "#undef " + MARK + (omitted.size() - 1) + "\n";
  }

  /**
   * Asks whether a text lacks parts that the compiler reaches, and notes them for the next attempt.
   *
   * @param expander gives what some tokens become at the end of a text
   */
  boolean areMissedIn(String text, BinaryOperator<String> expander) {
    if (omitted.isEmpty()) {
      return false;
    }
    // Each mark expands to nothing, so only those that were undefined on the way are left.
    StringBuilder defines = new StringBuilder();
    StringBuilder marks = new StringBuilder();
    for (int i = 0; i < omitted.size(); i++) {
      defines.append("#define " + MARK).append(i).append('\n');
      marks.append(" " + MARK).append(i);
    }
    round++;
    int before = reached.size();
    for (String mark : Lexer.words(expander.apply(defines + text, marks.toString()))) {
      reached.put(omitted.get(Integer.parseInt(mark.substring(MARK.length()))), round);
    }
    omitted.clear();
    return reached.size() > before;
  }
}
