package io.kernelbind;

import io.kernelbind.Lexer.Kind;
import io.kernelbind.Lexer.Token;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Set;

/** Cuts a text down to what can bear on its types: macros, conditions and declarations. */
final class Outline {
  /** No struct has one of these directly between its braces. */
  private static final Set<String> STATEMENTS =
      Set.of("=", "return", "if", "for", "while", "switch");

  /** An open brace, by the index of the token after it. */
  private static final class Block {
    final int start;
    boolean dropped;

    Block(int start, boolean dropped) {
      this.start = start;
      this.dropped = dropped;
    }
  }

  private Outline() {}

  /** The tokens, with initialisers and blocks of statements emptied if no directive is inside. */
  static List<Token> of(String text) {
    List<Token> kept = new ArrayList<>();
    Deque<Block> blocks = new ArrayDeque<>();
    int parentheses = 0;
    String previous = "";
    for (Token token : Lexer.tokens(text)) {
      String word = token.text();
      if (token.kind() == Kind.DIRECTIVE) {
        if (bearsOnMacros(token)) {
          kept.add(token);
          blocks.clear();
          parentheses = 0;
        }
        continue;
      }
      if (word.equals("(") || word.equals(")")) {
        parentheses = Math.max(0, parentheses + (word.equals("(") ? 1 : -1));
      } else if (parentheses == 0 && word.equals("{")) {
        blocks.push(new Block(kept.size() + 1, previous.equals("=")));
      } else if (parentheses == 0 && !blocks.isEmpty() && word.equals("}")) {
        Block block = blocks.pop();
        if (block.dropped) {
          kept.subList(block.start, kept.size()).clear();
        }
      } else if (parentheses == 0 && !blocks.isEmpty() && STATEMENTS.contains(word)) {
        blocks.element().dropped = true;
      }
      kept.add(token);
      previous = word;
    }
    return kept;
  }

  private static boolean bearsOnMacros(Token directive) {
    return directive.opens()
        || directive.branches()
        || directive.is("endif")
        || directive.is("define")
        || directive.is("undef")
        || (directive.is("pragma") && directive.macro().matches("(push|pop)_macro"));
  }
}
