package io.kernelbind.internal.source;

import io.kernelbind.internal.source.Lexer.Kind;
import io.kernelbind.internal.source.Lexer.Token;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Finds the words that a kernel may reach through functions and macros. It errs on the side of too
 * many: where the text is not plain, that is all of them.
 */
public final class CallGraph {
  /** By the name of a function or a macro, the tokens of its definitions. */
  private final Map<String, List<String>> bodies = new HashMap<>();

  private final List<String> all = new ArrayList<>();
  private final Set<String> macros = new HashSet<>();
  private final Set<String> functions = new HashSet<>();
  private boolean plain = true;

  public CallGraph(String text) {
    var declaration = new ArrayList<String>();
    int depth = 0;
    for (Token token : Lexer.tokens(text)) {
      if (token.is("define")) {
        List<String> words = Lexer.words(token.operand());
        macros.add(token.macro());
        define(token.macro(), words);
        all.addAll(words);
        plain &= !token.text().contains("##") && !words.contains("{");
      } else if (token.kind() != Kind.DIRECTIVE) {
        declaration.add(token.text());
        depth += token.text().equals("{") ? 1 : token.text().equals("}") ? -1 : 0;
        if (depth == 0 && token.text().equals("}")) {
          function(declaration);
        }
        plain &= depth >= 0;
        all.add(token.text());
      }
    }
    // A macro in a function's head may be what gives it its name.
    plain &= depth == 0 && functions.stream().noneMatch(macros::contains);
  }

  /** Every word before a parenthesis in the head may be its name. */
  private void function(List<String> declaration) {
    int brace = declaration.indexOf("{");
    List<String> body = declaration.subList(Math.max(0, brace), declaration.size());
    for (int at = brace - 1; at > 0 && !declaration.get(at).equals(";"); at--) {
      if (declaration.get(at).equals("(") && Lexer.isWordPart(declaration.get(at - 1).charAt(0))) {
        functions.add(declaration.get(at - 1));
        define(declaration.get(at - 1), body);
      }
    }
    declaration.clear();
  }

  private void define(String name, List<String> words) {
    bodies.computeIfAbsent(name, unused -> new ArrayList<>()).addAll(words);
  }

  /** The tokens of a kernel and of all that it uses, each definition in its own order. */
  public List<String> reachedFrom(String kernel) {
    if (!plain || !functions.contains(kernel)) {
      return all;
    }
    var reached = new ArrayList<String>();
    var seen = new HashSet<>(Set.of(kernel));
    for (var next = new ArrayDeque<>(seen); !next.isEmpty(); ) {
      List<String> body = bodies.getOrDefault(next.remove(), List.of());
      reached.addAll(body);
      body.stream().filter(bodies::containsKey).filter(seen::add).forEach(next::add);
    }
    return reached;
  }
}
