package io.kernelbind.internal.binding;

import static io.kernelbind.internal.Checks.invalid;

import io.kernelbind.internal.program.Appendix;
import io.kernelbind.internal.program.WorkItems;
import io.kernelbind.internal.source.SourceText;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A user's text: names, an arrow, and an expression or a block of OpenCL C. It is read here alone,
 * and {@link FunctionText} makes a function of it. Immutable.
 */
final class Lambda {
  private static final Pattern RESERVED =
      Pattern.compile(
          "(__)?(global|local|constant|private|kernel|(read|write)_only|read_write)|auto|bool|char"
              + "|const|double|enum|extern|false|float|generic|half|inline|int|long|pipe|register"
              + "|restrict|short|signed|sizeof|static|struct|true|typedef|union|unsigned|vec_step"
              + "|void|volatile|image[123]d(_array|_buffer)?_t|"
              + String.join("|", Flow.STATEMENTS));

  static final Pattern ASSIGNMENT = Pattern.compile("([-+*/%&|^]|<<|>>)?=|\\+\\+|--");

  /** {@code type} is that which the text gives it, if it does. The offsets are in the text. */
  record Variable(@Nullable String type, String name, int typeOffset, int nameOffset) {}

  /** As it was given. */
  final String text;

  final List<Variable> variables;

  /** The text with blanks for its names and its arrow, so that all else keeps its column. */
  final String body;

  final Words words;
  private final Flow flow;

  static Lambda parse(String text) {
    var all = new Words(SourceText.clean(text));
    int arrow = all.positions("->"::equals).findFirst().orElse(0);
    boolean listed = all.get(0).equals("(") && all.get(arrow - 1).equals(")");
    if (!listed && arrow != 1) {
      throw invalid(
          "\"%s\" must begin with the parameters' names and an arrow, as in \"(x, y) -> x + y\"",
          text);
    }
    var variables = new ArrayList<Variable>();
    int end = listed ? arrow - 1 : arrow;
    for (int from = listed ? 1 : 0; from < end; ) {
      int to = Math.min(end, all.find(from, ","::equals));
      String name = all.get(to - 1);
      if (to - from > 2
          || !Words.NAME.matcher(all.get(from)).matches()
          || !Words.NAME.matcher(name).matches()
          || variables.stream().anyMatch(other -> other.name.equals(name))) {
        throw invalid(
            "in \"%s\", parameter %s is there twice, or is no name with at most one word before it",
            text, variables.size() + 1);
      }
      String type = to - from == 2 ? all.get(from) : null;
      variables.add(new Variable(type, name, all.offset(from), all.offset(to - 1)));
      from = to + 1;
    }
    return new Lambda(text, variables, all.offset(arrow) + 2);
  }

  /** For a body alone, whose names are fixed. */
  static Lambda ofBody(String text) {
    return new Lambda(text, List.of(), 0);
  }

  private Lambda(String text, List<Variable> variables, int bodyStart) {
    String clean = SourceText.clean(text);
    this.text = text;
    this.variables = List.copyOf(variables);
    this.body =
        clean.substring(0, bodyStart).replaceAll("[^\t\n]", " ") + clean.substring(bodyStart);
    this.words = new Words(body);
    // The compiler would complain of the code around it.
    if (!words.matched || words.size() == 0) {
      throw invalid("\"%s\" has no body, or a bracket or a comment that does not match", text);
    }
    this.flow = new Flow(words);
    variables.forEach(variable -> checkName(variable.name));
    for (int at : words.positions(WorkItems::isAskedBy).toArray()) {
      if (words.get(at + 1).equals("(")) {
        throw invalid("%s", WorkItems.refusal("\"" + text + "\"", words.get(at)));
      }
    }
  }

  private void checkName(String name) {
    // Those two are free in OpenCL C 1.2, and a later compiler points at them.
    if ((isReserved(name) && !name.matches("generic|pipe"))
        || name.startsWith(Appendix.PREFIX)
        || (name.startsWith("get_") && WorkItems.isAskedBy(name))) {
      throw invalid(
          "in \"%s\", '%s' is a reserved word in OpenCL C; give the parameter another name",
          text, name);
    }
    if (declares(name)) {
      throw invalid(
          "\"%s\" declares '%s' again, which hides the parameter; drop the type to assign to it, or"
              + " choose another name",
          text, name);
    }
  }

  static boolean isReserved(String name) {
    return RESERVED.matcher(name).matches();
  }

  boolean isBlock() {
    return words.get(0).equals("{");
  }

  /** For a text that must give a value. */
  void checkReturns() {
    if (isBlock() && flow.canEnd()) {
      throw invalid("\"%s\" can come to its end with no value; end every path with a return", text);
    }
  }

  /** Where each expression that gives the value begins. */
  IntStream values() {
    return isBlock() ? words.positions("return"::equals).map(at -> at + 1) : IntStream.of(0);
  }

  /** Whether it has a statement like {@code return a, b;}. */
  boolean returnsAList() {
    return isBlock() && values().anyMatch(at -> words.get(endOfOperand(at)).equals(","));
  }

  /** Whether the outermost block plainly declares a name. The compiler finds the rest. */
  boolean declares(String name) {
    for (int at = 1; isBlock() && at < words.closing(0); at = words.closing(at) + 1) {
      if (words.get(at).equals(name) && isDeclaration(at)) {
        return true;
      }
    }
    return false;
  }

  /** Whether any block plainly declares a name, alone or in a list. */
  boolean hides(String name) {
    return words
        .positions(Words.NAME.asMatchPredicate())
        .filter(this::isDeclaration)
        .flatMap(
            first ->
                IntStream.iterate(
                    first,
                    at -> at == first || words.get(at - 1).equals(","),
                    at -> endOfOperand(at) + 1))
        .anyMatch(at -> words.get(at).equals(name));
  }

  private boolean isDeclaration(int at) {
    String before = words.get(at - 1);
    return Words.NAME.matcher(before).matches()
        && !Flow.STATEMENTS.contains(before)
        && !before.matches("sizeof|struct|union|enum");
  }

  /** Whether it plainly assigns to a parameter, or to a part of it. The compiler finds the rest. */
  boolean assigns(String name) {
    return !hides(name) && uses(name).anyMatch(this::isAssigned);
  }

  /**
   * The names that it may come to after it may have written this one. A call may be a macro's,
   * which can write what it is given at any point, and as a statement even what it is not given.
   */
  Set<String> namesAfterWriting(String name) {
    var writes = new ArrayList<Integer>();
    int callEnd = -1;
    int call = 0;
    for (int at = 0; at < words.size(); at++) {
      boolean isName = Words.NAME.matcher(words.get(at)).matches() && !isReserved(words.get(at));
      if (isName && at > callEnd && words.get(at + 1).equals("(")) {
        call = at;
        callEnd = words.closing(at + 1);
      }
      if (words.get(at).equals(name) && !words.isMember(at)) {
        if (at < callEnd) {
          writes.add(call);
        } else if (isAssigned(at) || isExposed(at)) {
          writes.add(words.get(endOfPart(at)).endsWith("=") ? endOfOperand(at) : at);
        }
      } else if (isName && flow.beginsStatement(at) && words.get(at + 1).matches("[;(]")) {
        writes.add(at);
      }
    }
    return flow.after(writes).stream()
        .filter(at -> !words.isMember(at))
        .mapToObj(words::get)
        .collect(Collectors.toSet());
  }

  private IntStream uses(String name) {
    return words.positions(name::equals).filter(at -> !words.isMember(at));
  }

  private boolean isAssigned(int at) {
    return words.get(at - 1).matches("\\+\\+|--")
        || ASSIGNMENT.matcher(words.get(endOfPart(at))).matches();
  }

  /** Whether its address is taken, or it stands in parentheses that may be assigned to. */
  private boolean isExposed(int at) {
    return words.get(at - 1).equals("&")
        || (words.get(at - 1).equals("(")
            && words.get(endOfPart(at)).equals(")")
            && !Flow.STATEMENTS.contains(words.get(at - 2)));
  }

  /** The position after a name, with its fields and indices. */
  private int endOfPart(int name) {
    int at = name + 1;
    while (words.get(at).equals("[") || words.isMember(at + 1)) {
      at = words.get(at).equals("[") ? words.closing(at) + 1 : at + 2;
    }
    return at;
  }

  private int endOfOperand(int from) {
    return words.find(from, word -> word.equals(",") || word.equals(";"));
  }
}
