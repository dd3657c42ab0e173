package io.kernelbind.internal.source;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Splits clean OpenCL C into tokens, skipping comments and joining continued lines. It neither
 * expands macros nor evaluates conditions: that is for the driver's compiler.
 */
public final class Lexer {
  public enum Kind {
    /** An identifier, a keyword or digits. */
    WORD,
    /** A string or character literal. */
    QUOTED,
    /** Any other single character. */
    MARK,
    /** A whole preprocessor line. Its text has neither the '#' nor comments. */
    DIRECTIVE
  }

  /** A token, from {@code start} to before {@code end}, and the lines that these are on. */
  public record Token(Kind kind, String text, int start, int end, int line, int endLine) {
    /** The name of a directive, such as "include". */
    public String keyword() {
      return text.substring(0, wordEnd(text));
    }

    /** What follows the name of a directive. */
    public String operand() {
      return text.substring(wordEnd(text)).strip();
    }

    /** The first word after the name of a directive. */
    public String macro() {
      String operand = operand();
      return operand.substring(0, wordEnd(operand));
    }

    /** Whether this is an #if, #ifdef or #ifndef. */
    public boolean opens() {
      return is("if") || is("ifdef") || is("ifndef");
    }

    /** Whether this is an #else or #elif. */
    boolean branches() {
      return is("else") || is("elif") || is("elifdef") || is("elifndef");
    }

    public boolean is(String directive) {
      return kind == Kind.DIRECTIVE
          && text.startsWith(directive)
          && wordEnd(text) == directive.length();
    }
  }

  private static final int END = -1;

  private final String text;
  private int at;
  private int line = 1;
  private boolean lineStart = true;
  private int openCommentLine;

  public Lexer(String text) {
    this.text = text;
  }

  /** Makes a lexer for the inside of one line, where '#' starts no directive. */
  public static Lexer inLine(String text) {
    Lexer lexer = new Lexer(text);
    lexer.lineStart = false;
    return lexer;
  }

  /** Makes each token only when it is asked for, since all take many times the room of the text. */
  public static Iterable<Token> tokens(String text) {
    return () -> {
      Lexer lexer = new Lexer(text);
      return Stream.iterate(lexer.next(), Objects::nonNull, previous -> lexer.next()).iterator();
    };
  }

  /** The spelling of every token but the directives. Equal spellings share one string. */
  public static List<String> words(String text) {
    Map<String, String> shared = new HashMap<>();
    List<String> words = new ArrayList<>();
    for (Token token : tokens(text)) {
      if (token.kind() != Kind.DIRECTIVE) {
        words.add(shared.computeIfAbsent(token.text(), word -> word));
      }
    }
    return words;
  }

  public static boolean endsInComment(String text) {
    Lexer lexer = new Lexer(text);
    Token token;
    do {
      token = lexer.next();
    } while (token != null);
    return lexer.openCommentLine != 0;
  }

  static boolean isWordPart(int c) {
    return c == '_' || c == '$' || (c > 0 && Character.isLetterOrDigit(c));
  }

  /** After the last token: the line of a comment that never ends, or 0. */
  int openCommentLine() {
    return openCommentLine;
  }

  /** The next token, or null at the end. */
  public @Nullable Token next() {
    for (int c = peek(); c != END; c = peek()) {
      if (Character.isWhitespace(c)) {
        lineStart |= take() == '\n';
      } else if (!skipComment()) {
        return token(c);
      }
    }
    return null;
  }

  private Token token(int first) {
    int start = at;
    int startLine = line;
    StringBuilder spelling = new StringBuilder();
    Kind kind;
    if (first == '#' && lineStart) {
      kind = Kind.DIRECTIVE;
      take();
      restOfLine(spelling);
    } else if (first == '"' || first == '\'') {
      kind = Kind.QUOTED;
      quoted(spelling);
    } else if (isWordPart(first)) {
      kind = Kind.WORD;
      while (isWordPart(peek())) {
        spelling.append(take());
      }
    } else {
      kind = Kind.MARK;
      spelling.append(take());
    }
    lineStart = false;
    return new Token(kind, spelling.toString().strip(), start, at, startLine, line);
  }

  private void restOfLine(StringBuilder spelling) {
    for (int c = peek(); c != END && c != '\n'; c = peek()) {
      if (c == '"' || c == '\'') {
        quoted(spelling);
      } else {
        spelling.append(skipComment() ? ' ' : take());
      }
    }
  }

  /** A literal that is never closed ends with its line, as an apostrophe inside #if 0 does. */
  private void quoted(StringBuilder spelling) {
    char quote = take();
    spelling.append(quote);
    boolean escaped = false;
    for (int c = peek(); c != END && c != '\n'; c = peek()) {
      spelling.append(take());
      if (c == quote && !escaped) {
        return;
      }
      escaped = c == '\\' && !escaped;
    }
  }

  private boolean skipComment() {
    if (peek() != '/') {
      return false;
    }
    int start = at;
    int startLine = line;
    take();
    if (peek() == '/') {
      while (peek() != END && peek() != '\n') {
        take();
      }
      return true;
    }
    if (peek() == '*') {
      take();
      while (peek() != END) {
        if (take() == '*' && peek() == '/') {
          take();
          return true;
        }
      }
      openCommentLine = startLine;
      return true;
    }
    at = start;
    line = startLine;
    return false;
  }

  /** The next character, after any backslashes that continue a line. */
  private int peek() {
    while (at < text.length()) {
      char c = text.charAt(at);
      if (c != '\\') {
        return c;
      }
      int after = at + 1;
      while (text.startsWith(" ", after) || text.startsWith("\t", after)) {
        after++;
      }
      if (!text.startsWith("\n", after)) {
        return c;
      }
      at = after + 1;
      line++;
    }
    return END;
  }

  /** Consumes the character that {@link #peek} has just returned. */
  private char take() {
    char c = text.charAt(at++);
    if (c == '\n') {
      line++;
    }
    return c;
  }

  private static int wordEnd(String text) {
    int end = 0;
    while (end < text.length() && isWordPart(text.charAt(end))) {
      end++;
    }
    return end;
  }
}
