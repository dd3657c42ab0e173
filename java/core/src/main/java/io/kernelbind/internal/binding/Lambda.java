package io.kernelbind.internal.binding;

import static io.kernelbind.internal.Checks.invalid;

import io.kernelbind.internal.source.Lexer;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The text of an annotation: names, an arrow, and an expression or a block of OpenCL C.
 *
 * @param bodyStart where the text goes on after the arrow
 */
record Lambda(String text, List<Variable> variables, int bodyStart) {
  private static final Pattern HEAD = Pattern.compile("\\s*(?:\\(([^()]*)\\)|(\\w+))\\s*->");
  private static final Pattern VARIABLE =
      Pattern.compile("\\s*(?:([A-Za-z_]\\w*)\\s+)?([A-Za-z_]\\w*)\\s*");

  /** {@code type} is that which the text gives it, if it does. */
  record Variable(@Nullable String type, String name) {}

  static Lambda parse(String text) {
    Matcher head = HEAD.matcher(text);
    if (!head.lookingAt()) {
      throw invalid(
          "\"%s\" must begin with the parameters' names and an arrow, as in \"(x, y) -> x + y\"",
          text);
    }
    String list = head.group(1) != null ? head.group(1) : head.group(2);
    var variables = new ArrayList<Variable>();
    for (String item : list.isBlank() ? new String[0] : list.split(",", -1)) {
      Matcher variable = VARIABLE.matcher(item);
      if (!variable.matches()
          || variables.stream().anyMatch(other -> other.name.equals(variable.group(2)))) {
        throw invalid("in \"%s\", '%s' is no name, or is there twice", text, item.strip());
      }
      variables.add(new Variable(variable.group(1), variable.group(2)));
    }
    return new Lambda(text, List.copyOf(variables), head.end()).checked();
  }

  /** For a body alone, whose names are fixed. */
  static Lambda ofBody(String text) {
    return new Lambda(text, List.of(), 0).checked();
  }

  /** A body that is not closed would have the compiler complain of the code around it. */
  private Lambda checked() {
    var open = new StringBuilder();
    boolean matched = !Lexer.endsInComment(body());
    for (String word : words()) {
      if (word.length() == 1 && "([{".contains(word)) {
        open.append(")]}".charAt("([{".indexOf(word)));
      } else if (word.length() == 1 && ")]}".contains(word)) {
        matched &= open.toString().endsWith(word);
        open.setLength(Math.max(0, open.length() - 1));
      }
    }
    if (!matched || !open.isEmpty() || words().isEmpty()) {
      throw invalid("\"%s\" has no body, or a bracket or a comment that does not match", text);
    }
    return this;
  }

  String body() {
    return text.substring(bodyStart);
  }

  List<String> words() {
    return Lexer.words(body());
  }

  boolean isBlock() {
    return words().get(0).equals("{");
  }

  /**
   * Whether the body plainly assigns to a name, or to a part of it. The compiler finds the rest.
   */
  boolean assigns(String name) {
    String spaced = " " + String.join(" ", words()) + " ";
    String target = "(?<![.>\\w] )(?<= )" + name + "(?: \\. \\w+| \\[[^\\]]*\\])*";
    return Pattern.compile(target + " (?:(?:[-+*/%&|^]|< <|> >) )?= (?!=)").matcher(spaced).find()
        || Pattern.compile("(?<![.>\\w])" + name + "(\\+\\+|--)|(\\+\\+|--)" + name + "(?!\\w)")
            .matcher(body())
            .find();
  }
}
