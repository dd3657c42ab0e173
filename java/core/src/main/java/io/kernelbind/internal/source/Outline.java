package io.kernelbind.internal.source;

import io.kernelbind.internal.source.Lexer.Kind;
import io.kernelbind.internal.source.Lexer.Token;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Set;

/** Cuts a text down to what can bear on its types: macros, conditions and declarations. */
public final class Outline {
  /** No struct has one of these directly between its braces. */
  private static final Set<String> STATEMENTS =
      Set.of("=", "return", "if", "for", "while", "switch");

  /** A line ends at the first semicolon past this length, so that a probe can take it whole. */
  private static final int LINE_LENGTH = 1000;

  /** A brace or an arm of a conditional that is still open, and where its content starts. */
  private static final class Block {
    final boolean braced;
    final int start;
    boolean emptied;

    Block(boolean braced, int start, boolean emptied) {
      this.braced = braced;
      this.start = start;
      this.emptied = emptied;
    }
  }

  private final StringBuilder kept = new StringBuilder();
  private final Deque<Block> blocks = new ArrayDeque<>();
  private final boolean keepsStatements;
  private int parentheses;
  private int lineStart;
  private int previousEnd = -1;
  private String previous = "";

  private Outline(boolean keepsStatements) {
    this.keepsStatements = keepsStatements;
  }

  /**
   * The text without comments, and with only the directives left in initialisers and in blocks of
   * statements. A line starts with '#' if it is a directive, and only then.
   */
  public static String of(String text) {
    return of(text, new Outline(false));
  }

  /** The same, with nothing left out between braces. */
  public static String withStatements(String text) {
    return of(text, new Outline(true));
  }

  private static String of(String text, Outline outline) {
    for (Token token : Lexer.tokens(text)) {
      if (token.kind() != Kind.DIRECTIVE) {
        outline.word(token);
      } else if (bearsOnMacros(token)) {
        outline.directive(token);
      }
    }
    return outline.kept.toString();
  }

  public static boolean bearsOnMacros(Token directive) {
    return directive.opens()
        || directive.branches()
        || directive.is("endif")
        || directive.is("define")
        || directive.is("undef")
        || (directive.is("pragma") && directive.macro().matches("(push|pop)_macro"));
  }

  private void directive(Token directive) {
    kept.append("\n#").append(directive.text()).append('\n');
    parentheses = 0;
    if (directive.branches() || directive.is("endif")) {
      close(false);
    }
    if (directive.opens() || directive.branches()) {
      blocks.push(new Block(false, kept.length(), false));
    }
  }

  private void word(Token token) {
    String word = token.text();
    boolean outside = parentheses == 0;
    if (outside && word.equals("}")) {
      close(true);
    }
    kept.append(token.start() == previousEnd ? "" : " ").append(word);
    previousEnd = token.end();
    if (word.equals("(") || word.equals(")")) {
      parentheses = Math.max(0, parentheses + (word.equals("(") ? 1 : -1));
    } else if (outside && word.equals("{")) {
      blocks.push(new Block(true, kept.length(), previous.equals("=")));
    } else if (outside && !blocks.isEmpty() && STATEMENTS.contains(word)) {
      blocks.element().emptied = true;
    } else if (outside && word.equals(";") && kept.length() - lineStart > LINE_LENGTH) {
      kept.append("\n ");
      lineStart = kept.length();
    }
    previous = word;
  }

  private void close(boolean braced) {
    Block block = blocks.poll();
    if (block == null || block.braced != braced) {
      // Braces cross a conditional, so only the compiler can tell which belong together.
      blocks.clear();
    } else if (braced && block.emptied && !keepsStatements) {
      String content = kept.substring(block.start);
      kept.setLength(block.start);
      content
          .lines()
          .skip(1)
          .filter(line -> line.startsWith("#"))
          .forEach(line -> kept.append('\n').append(line).append('\n'));
      lineStart = Math.min(lineStart, kept.length());
    }
  }
}
