package io.kernelbind.internal.binding;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Which words of a function's body can run after which. A C compiler only warns of a missing {@code
 * return}, and drivers drop warnings, so this follows javac: every condition but a loop's constant
 * can go either way. What is no valid C gets some answer, and then the compiler's refusal.
 */
final class Flow {
  static final Set<String> STATEMENTS =
      Set.of("if else for while do switch case default return break continue goto".split(" "));

  private static final Set<String> ENDS = Set.of("", "}", "#elif", "#else", "#endif");

  private final Words words;

  /** What follows each point. The words come first, then the end, and then points that join. */
  private final List<List<Integer>> next = new ArrayList<>();

  private final Map<String, Integer> labels = new HashMap<>();
  private final BitSet beginnings = new BitSet();
  private final int start;

  /** The word to read, and the point that control has come to before it. */
  private int at;

  private int now;

  /** Where {@code break} and {@code continue} lead, and where cases and a default come from. */
  private record Jumps(int exit, int again, int cases, int otherwise) {}

  Flow(Words words) {
    this.words = words;
    while (next.size() <= words.size()) {
      point();
    }
    start = point();
    now = start;
    var none = new Jumps(point(), point(), point(), point());
    while (at < words.size()) {
      statement(none);
    }
    goTo(words.size());
  }

  /** Whether it can come to its end, with no {@code return}. */
  boolean canEnd() {
    return after(List.of(start)).get(words.size());
  }

  boolean beginsStatement(int position) {
    return beginnings.get(position);
  }

  /** The positions that control can come to from any of these. */
  BitSet after(List<Integer> positions) {
    var seen = new BitSet();
    for (var left = new ArrayDeque<>(positions); !left.isEmpty(); ) {
      for (int point : next.get(left.remove())) {
        if (!seen.get(point)) {
          seen.set(point);
          left.add(point);
        }
      }
    }
    return seen;
  }

  private void statement(Jumps jumps) {
    String word = words.get(at);
    beginnings.set(at);
    switch (word) {
      case "{" -> {
        step();
        statements(jumps);
        step();
      }
      case "if" -> {
        stepOver(words.closing(at + 1));
        int test = now;
        statement(jumps);
        orElse(test, "else", () -> statement(jumps));
      }
      case "#if" -> {
        step();
        arms(jumps);
        step();
      }
      case "for", "while", "do" -> loop(jumps);
      case "switch" -> {
        stepOver(words.closing(at + 1));
        var inside = new Jumps(point(), jumps.again, now, point());
        now = point();
        statement(inside);
        goTo(inside.exit);
        next.get(inside.cases)
            .add(next.get(inside.otherwise).isEmpty() ? inside.exit : inside.otherwise);
      }
      case "case" -> label(jumps.cases, jumps);
      case "default" -> label(jumps.otherwise, jumps);
      case "return" -> jump(point());
      case "break" -> jump(jumps.exit);
      case "continue" -> jump(jumps.again);
      case "goto" -> jump(labelled(words.get(at + 1)));
      default -> {
        if (words.get(at + 1).equals(":")) {
          label(labelled(word), jumps);
        } else if (!simple() && STATEMENTS.contains(words.get(at))) {
          statement(jumps); // It came after a pragma, or a macro.
        }
      }
    }
  }

  private void statements(Jumps jumps) {
    while (!ENDS.contains(words.get(at))) {
      statement(jumps);
    }
  }

  private void arms(Jumps jumps) {
    int test = now;
    statements(jumps);
    if (words.get(at).equals("#elif")) {
      orElse(test, "#elif", () -> arms(jumps));
    } else {
      orElse(test, "#else", () -> statements(jumps));
    }
  }

  /** Joins the arm that has been read with the other one, which is empty unless that word comes. */
  private void orElse(int test, String word, Runnable arm) {
    int joined = point();
    goTo(joined);
    now = test;
    if (words.get(at).equals(word)) {
      step();
      arm.run();
    }
    goTo(joined);
  }

  private void loop(Jumps outer) {
    var inside = new Jumps(point(), point(), outer.cases, outer.otherwise);
    int top = at;
    boolean testsLast = words.get(at).equals("do");
    if (testsLast) {
      step();
    } else {
      test(inside.exit);
    }
    statement(inside);
    goTo(inside.again);
    if (testsLast) {
      test(inside.exit);
    }
    goTo(top);
    now = inside.exit;
    if (testsLast) {
      step();
    }
  }

  private void test(int exit) {
    int end = words.closing(at + 1);
    if (!words.joined(at + 1, end + 1).matches("\\((1|true|.*;(1|true)?;.*)\\)")) {
      next.get(end).add(exit);
    }
    stepOver(end);
  }

  private void label(int from, Jumps jumps) {
    next.get(from).add(at);
    stepOver(words.find(at, word -> word.equals(":")));
    if (!ENDS.contains(words.get(at))) {
      statement(jumps);
    }
  }

  private void jump(int target) {
    simple();
    goTo(target);
    now = point();
  }

  /** Reads up to a semicolon, and returns whether it found one before another statement began. */
  private boolean simple() {
    int end = words.find(at + 1, word -> word.equals(";") || STATEMENTS.contains(word));
    end = words.get(at).equals(";") ? at : end;
    boolean ended = words.get(end).equals(";");
    stepOver(ended ? end : end - 1);
    return ended;
  }

  private void stepOver(int last) {
    do {
      step();
    } while (at <= last && at < words.size());
  }

  private void step() {
    if (at < words.size()) {
      goTo(at++);
    }
  }

  private void goTo(int point) {
    next.get(now).add(point);
    now = point;
  }

  private int labelled(String name) {
    return labels.computeIfAbsent(name, unused -> point());
  }

  private int point() {
    next.add(new ArrayList<>());
    return next.size() - 1;
  }
}
