package io.kernelbind.internal.binding;

import static io.kernelbind.internal.Checks.invalid;
import static java.util.stream.Collectors.joining;

import io.kernelbind.internal.Checks;
import io.kernelbind.internal.binding.Lambda.Variable;
import io.kernelbind.internal.program.Appendix;
import io.kernelbind.internal.source.LineMap;
import io.kernelbind.internal.source.SourceText;
import java.util.Comparator;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Makes a {@link Lambda} a function of OpenCL C. The user's words keep their lines and columns, so
 * that the compiler's messages point at them. All else counts as a file of generated code.
 */
public final class FunctionText {
  private static final Pattern BLANK = Pattern.compile("\\b_\\b");

  /** Whoever gives a text for a declared function does not know the macros of its program. */
  private static final String HIDE = "\n#pragma push_macro(\"%s\")\n#undef %1$s\n";

  private static final String SHOW = "\n#pragma pop_macro(\"%s\")\n";

  private final Lambda lambda;
  private final String file;
  private final Duty duty;
  private final StringBuilder body;

  /** Code for offsets of a block. The last comes first, so the places of the others stay right. */
  private final Map<Integer, String> insertions = new TreeMap<>(Comparator.reverseOrder());

  FunctionText(Lambda lambda, String file, Duty duty) {
    this.duty = duty;
    this.lambda = lambda;
    this.file = file;
    this.body = new StringBuilder(lambda.body);
  }

  /** The function that a declaration describes, with a {@code _} for each of the text's names. */
  public static Appendix.Function declared(String declaration, String text) {
    var lambda = Lambda.parse(text);
    String line = declaration.strip().replaceAll("\\s+", " ");
    var head = new Words(line);
    if (!head.matched || !line.endsWith(")") || head.size() < 4 || line.matches(".*(//|#).*")) {
      throw invalid("\"%s\" is no declaration like \"float scaled(float _, int _)\"", declaration);
    }
    long blanks = BLANK.matcher(line).results().count();
    if (blanks != lambda.variables.size()
        || lambda.variables.stream().anyMatch(variable -> variable.type() != null)) {
      throw invalid("\"%s\" must have %s, and no types", text, Checks.count(blanks, "name"));
    }
    boolean hasValue = !line.matches("(.* )?void \\w+ ?\\(.*");
    if (hasValue) {
      lambda.checkReturns();
    }
    var function = new FunctionText(lambda, line, hasValue ? Duty.RETURN : Duty.NONE);
    var names = lambda.variables.iterator();
    String named =
        Pattern.compile("\\b\\w+(?= ?[,)])")
            .matcher(line)
            .replaceAll(
                name ->
                    Matcher.quoteReplacement(
                        name.group().equals("_") && names.hasNext()
                            ? function.unshadowed(names.next())
                            : function.unlessHidden(name.group())));
    return function.define(
        named, function.forNames(HIDE), hasValue ? "return" : "", function.forNames(SHOW));
  }

  private String unshadowed(Variable variable) {
    return HIDE.formatted(variable.name()) + name(variable) + SHOW.formatted(variable.name());
  }

  private String forNames(String directives) {
    return lambda.variables.stream().map(it -> directives.formatted(it.name())).collect(joining());
  }

  /** The name for a parameter that the text does not list, which gives way to the text's own. */
  String unlessHidden(String name) {
    boolean hidden =
        lambda.declares(name)
            || lambda.variables.stream().anyMatch(variable -> variable.name().equals(name));
    return hidden ? Appendix.PREFIX + name : name;
  }

  String name(Variable variable) {
    return at(variable.nameOffset()) + variable.name() + generated();
  }

  /** Puts a variable's type where the text gives it, or would. */
  String type(Variable variable, String type) {
    return at(variable.typeOffset()) + type + generated();
  }

  /** Gives a word of the body another spelling of the same length. */
  void respell(int position, String word) {
    int offset = lambda.words.offset(position);
    body.replace(offset, offset + word.length(), word);
  }

  /** Puts before each value that a block returns what {@code code} makes of that value's text. */
  void beforeReturns(UnaryOperator<String> code) {
    Words words = lambda.words;
    for (int from : lambda.values().toArray()) {
      int start = words.offset(from);
      int end = words.offset(words.find(from, ";"::equals));
      String value = generated() + body.substring(start, end) + generated();
      insertions.put(end, "))" + at(end));
      insertions.put(start, "(" + code.apply(value) + "(" + at(start));
    }
  }

  /** The body as statements of which the last has its type. That is int if no return ends it. */
  String asValue() {
    if (!lambda.isBlock()) {
      return expression();
    }
    Words words = lambda.words;
    int last = lambda.values().max().orElse(0);
    int end = words.find(last, ";"::equals);
    if (end + 1 != words.closing(0) || !words.get(last - 2).matches("[;{}:]|#endif")) {
      return "0";
    }
    // The function that this goes into may have the same labels.
    return words
            .positions("goto"::equals)
            .mapToObj(at -> "__label__ " + words.get(at + 1) + ";")
            .distinct()
            .collect(joining("", "({", generated()))
        + body.substring(words.offset(0) + 1, words.offset(last - 1))
        + (";" + body.substring(words.offset(last), words.offset(end)) + "; })");
  }

  /**
   * A block becomes the function's own, so it cannot hide a parameter.
   *
   * @param before statements that come first
   * @param take what stands before an expression, such as "return"
   * @param after statements that come last
   */
  Appendix.Function define(String head, String before, String take, String after) {
    Words words = lambda.words;
    String middle;
    if (lambda.isBlock()) {
      respell(0, " ");
      respell(words.closing(0), " ");
      insertions.forEach(body::insert);
      middle = at(0) + body + "\n";
    } else {
      middle = take + expression() + ";";
    }
    String code =
        LineMap.quoted(file, SourceText.clean(lambda.text))
            + generated()
            + (head + " {" + before + middle)
            + generated()
            + (after + "}\n");
    return new Appendix.Function(file, lambda.body, code, duty);
  }

  /** A body that is no block, in parentheses. */
  private String expression() {
    Words words = lambda.words;
    int last = words.size() - 1;
    return at(words.offset(0))
        + "("
        + at(0)
        + body
        + at(words.offset(last) + words.get(last).length())
        + ")"
        + generated();
  }

  /** Makes what follows count as that place in the text. */
  String at(int offset) {
    String before = lambda.body.substring(0, offset);
    int line = 1 + (int) before.chars().filter(c -> c == '\n').count();
    int column = offset - before.lastIndexOf('\n') - 1;
    return "\n" + LineMap.directive(file, line) + " ".repeat(column);
  }

  static String generated() {
    return "\n" + LineMap.directive(Appendix.GENERATED, 1);
  }
}
