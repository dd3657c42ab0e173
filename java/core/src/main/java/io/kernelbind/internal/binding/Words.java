package io.kernelbind.internal.binding;

import io.kernelbind.internal.source.Lexer;
import io.kernelbind.internal.source.Lexer.Kind;
import io.kernelbind.internal.source.Lexer.Token;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * The words of a piece of OpenCL C, with its operators whole and its brackets paired. Of the
 * directives only the conditions are kept, as "#if", "#elif", "#else" and "#endif".
 */
final class Words {
  static final Pattern NAME = Pattern.compile("[A-Za-z_]\\w*");

  private static final Pattern OPERATOR =
      Pattern.compile("\\+\\+|--|->|&&|\\|\\||(<<|>>)=?|[-+*/%&|^<>=!]=");

  private static final Pattern BRIEF =
      Pattern.compile(
          "if|return|f?(min|max|abs)|clamp|mad|fma|mix|select|r?sqrt|exp|log|pow|sin|cos|tanh?|floor|ceil|(convert|as)_\\w+");

  private final List<String> words = new ArrayList<>();
  private final List<Integer> starts = new ArrayList<>();

  /** For a bracket that opens, the position of its partner. For another word, its own. */
  private final int[] closings;

  /** Whether every bracket and comment is closed. */
  final boolean matched;

  Words(String text) {
    int end = -1;
    for (Token token : Lexer.tokens(text)) {
      String longer = get(size() - 1) + token.text();
      if (token.kind() == Kind.DIRECTIVE) {
        if (token.opens() || token.is("elif") || token.is("else") || token.is("endif")) {
          add(token.opens() ? "#if" : "#" + token.keyword(), token);
        }
      } else if (token.start() == end && OPERATOR.matcher(longer).matches()) {
        words.set(size() - 1, longer);
      } else {
        add(token.text(), token);
      }
      end = token.end();
    }
    closings = IntStream.range(0, size()).toArray();
    matched = pairBrackets() && !Lexer.endsInComment(text);
  }

  private void add(String word, Token token) {
    words.add(word);
    starts.add(token.start());
  }

  private boolean pairBrackets() {
    var open = new ArrayDeque<Integer>();
    for (int at = 0; at < size(); at++) {
      if ("([{".contains(get(at))) {
        open.push(at);
      } else if (closes(at)) {
        if (open.isEmpty() || "([{".indexOf(get(open.element())) != ")]}".indexOf(get(at))) {
          return false;
        }
        closings[open.pop()] = at;
      }
    }
    return open.isEmpty();
  }

  private boolean closes(int at) {
    return ")]}".contains(get(at));
  }

  List<String> all() {
    return List.copyOf(words);
  }

  int size() {
    return words.size();
  }

  /** Empty outside the text. */
  String get(int at) {
    return at >= 0 && at < size() ? words.get(at) : "";
  }

  /** Where a word lies in the text. */
  int offset(int at) {
    return starts.get(at);
  }

  int closing(int at) {
    return at < size() ? closings[at] : size();
  }

  /** The first such word outside further brackets, or else where the present brackets end. */
  int find(int from, Predicate<String> wanted) {
    int at = from;
    while (!closes(at) && !wanted.test(get(at))) {
      at = closing(at) + 1;
    }
    return Math.min(at, size());
  }

  IntStream positions(Predicate<String> wanted) {
    return IntStream.range(0, size()).filter(at -> wanted.test(get(at)));
  }

  /** About how many operations it takes, or zero if it has a loop or calls what might have one. */
  long cost() {
    long cost = 1;
    for (int at = 0; at < size(); at++) {
      boolean isCall =
          get(at + 1).equals("(") && Character.isJavaIdentifierStart(get(at).charAt(0));
      if (get(at).equals("goto") || (isCall && !BRIEF.matcher(get(at)).matches())) {
        return 0;
      }
      cost += isCall ? 20 : 1;
    }
    return cost;
  }

  boolean isMember(int at) {
    return get(at - 1).equals(".") || get(at - 1).equals("->");
  }

  String joined(int from, int to) {
    return String.join("", words.subList(Math.min(from, size()), Math.min(to, size())));
  }

  @Override
  public String toString() {
    return String.join("", words);
  }
}
