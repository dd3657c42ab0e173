package io.kernelbind.tests.random;

import io.kernelbind.Device;
import io.kernelbind.tests.random.Grammar.Rule;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Writes random Java by the {@link Grammar}. The same seed, JDK and device give the same text. */
final class Author {
  private static final Pattern NEW_NAME = Pattern.compile("\\$[a-z]");
  private static final int LARGEST_EXPRESSION = 5;

  private enum Use {
    ASSIGNABLE,
    FIXED,
    FINAL
  }

  private record Variable(Use use, String type, String name) {}

  private final SplittableRandom random;
  private final List<String> parameters;
  private final double risk;
  private final StringBuilder text = new StringBuilder();
  private List<Variable> scope = List.of();
  private int names;

  /** Each parameter is a type and a name. */
  Author(long seed, List<String> parameters) {
    this.random = new SplittableRandom(seed);
    this.parameters = parameters;
    this.risk = pick(List.of(0.0, 0.1, 0.3, 1.0));
    declare(new Variable(Use.FINAL, "parameters", String.join(", ", parameters)));
    if (Runtime.version().feature() >= 21) {
      declare(new Variable(Use.FINAL, "patterns", ""));
    }
    if (Device.best().extensions().contains("cl_khr_int64_base_atomics")) {
      declare(new Variable(Use.FINAL, "long-atomics", ""));
    }
  }

  /** Fills in what would be the body of a rule. */
  String write(String template) {
    follow(List.of(template.split("`", -1)), 0, true);
    return text.toString();
  }

  private void expand(String symbol, int size) {
    List<Rule> usable = Grammar.rules(symbol).stream().filter(this::isUsable).toList();
    boolean ends = size <= 0 || usable.stream().allMatch(it -> it.isLeaf() || it.mayFail());
    List<Rule> rules =
        usable.stream()
            .filter(it -> it.mayFail() ? size > 0 || isStatement(symbol) : it.isLeaf() == ends)
            .toList();
    double left = random.nextDouble() * rules.stream().mapToDouble(this::weight).sum();
    for (Rule rule : rules) {
      left -= weight(rule);
      if (left < 0) {
        follow(rule.pieces(), rule.isLeaf() ? size : size - 1, isStatement(symbol));
        return;
      }
    }
    throw new IllegalStateException("No rule for " + symbol + " can be taken in " + scope);
  }

  private double weight(Rule rule) {
    return rule.weight() * (rule.mayFail() ? risk : 1);
  }

  private static boolean isStatement(String symbol) {
    return symbol.equals(symbol.toUpperCase(Locale.ROOT));
  }

  private static Stream<String> holes(List<String> pieces) {
    return IntStream.range(0, pieces.size() / 2).mapToObj(i -> pieces.get(2 * i + 1));
  }

  private boolean isUsable(Rule rule) {
    return holes(rule.pieces())
        .allMatch(hole -> "?=@&".indexOf(hole.charAt(0)) < 0 || !matches(hole).isEmpty());
  }

  private List<Variable> matches(String hole) {
    String wanted = hole.substring(1);
    return scope.stream()
        .filter(it -> (hole.startsWith("@") ? it.name() : it.type()).equals(wanted))
        .filter(it -> !hole.startsWith("=") || it.use() == Use.ASSIGNABLE)
        .toList();
  }

  /** Statements share the size of a statement, and expressions that of an expression. */
  private void follow(List<String> pieces, int size, boolean isStatement) {
    Map<String, String> newNames = new HashMap<>();
    Deque<List<Variable>> outer = new ArrayDeque<>(List.of(scope));
    long sharers = holes(pieces).filter(it -> shares(it, isStatement)).count();
    for (int i = 0; i < pieces.size(); i++) {
      String piece =
          NEW_NAME
              .matcher(pieces.get(i))
              .replaceAll(it -> newNames.computeIfAbsent(it.group(), key -> "v" + names++));
      if (i % 2 == 0) {
        copy(piece, outer);
      } else if (shares(piece, isStatement)) {
        int share =
            --sharers == 0 ? size : random.nextInt(2 * Math.max(size, 0) / (int) (sharers + 1) + 1);
        size -= share;
        fill(piece, share);
      } else {
        fill(piece, isStatement ? random.nextInt(LARGEST_EXPRESSION) : 0);
      }
    }
    scope = outer.getLast();
  }

  private static boolean shares(String hole, boolean isStatement) {
    return hole.matches("[A-Za-z][^ ]*")
        && !hole.equals("capture")
        && isStatement(hole) == isStatement;
  }

  private void copy(String java, Deque<List<Variable>> outer) {
    for (int i = 0; i < java.length(); i++) {
      char next = java.charAt(i);
      text.append(next);
      if (next == '{') {
        outer.push(scope);
      } else if (next == '}') {
        scope = outer.pop();
      }
      // Some expressions take several lines, so that a failure must name the right one.
      if (next == ';' || next == '{' || (next == '(' && random.nextInt(8) == 0)) {
        text.append('\n');
      }
    }
  }

  private void fill(String hole, int size) {
    List<String> words = List.of(hole.split(" "));
    switch (hole.charAt(0)) {
      case '?', '=', '@' -> text.append(pick(matches(hole)).name());
      case '&' -> {}
      case '\'' -> text.append(Awkward.literal(hole.substring(1), random));
      case '+' -> declare(List.of(hole.substring(1).split(" ")));
      default -> {
        switch (words.get(0)) {
          case "words" -> text.append(pick(words.subList(1, words.size())));
          case "capture" -> scope = scope.stream().filter(it -> it.use() == Use.FINAL).toList();
          case "parameters" -> parameters.forEach(this::declareParameter);
          default -> expand(words.get(0), words.size() > 1 ? Integer.parseInt(words.get(1)) : size);
        }
      }
    }
  }

  /** Items share its arrays, so only rules that name one may use it. */
  private void declareParameter(String parameter) {
    String name = parameter.substring(parameter.indexOf(' ') + 1);
    declare(new Variable(Use.FINAL, parameter.startsWith("int ") ? "int" : "shared", name));
  }

  private void declare(List<String> words) {
    Use use =
        words.size() < 3 ? Use.ASSIGNABLE : Use.valueOf(words.get(0).toUpperCase(Locale.ROOT));
    declare(new Variable(use, words.get(words.size() / 3), words.get(words.size() - 1)));
  }

  private void declare(Variable variable) {
    scope = new ArrayList<>(scope);
    scope.add(variable);
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
