package io.kernelbind.internal.source;

import io.kernelbind.internal.source.Lexer.Token;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One file of a program, with its preprocessor lines.
 *
 * @param identity the same for every path that leads to this file
 * @param guard the macro of an include guard that encloses the whole file
 * @param armEnds for each directive that starts an arm of a conditional, the one that ends it, both
 *     as indexes into {@code directives}
 * @param once whether it has {@code #pragma once}
 */
record SourceFile(
    SourceLocation location,
    String identity,
    String text,
    List<Token> directives,
    @Nullable String guard,
    Map<Integer, Integer> armEnds,
    boolean once) {
  private static final Pattern GUARD =
      Pattern.compile("(?:ifndef\\s+|if\\s*!\\s*defined\\b\\s*\\(?\\s*)(\\w+)\\s*\\)?");

  /**
   * Scans clean text. A comment or a conditional that crosses the end of the file is refused here,
   * because it would go on into the next file once they are joined.
   */
  static SourceFile scan(SourceLocation location, String text) {
    Lexer lexer = new Lexer(text);
    List<Token> directives = new ArrayList<>();
    List<Token> open = new ArrayList<>();
    Deque<Integer> arms = new ArrayDeque<>();
    Map<Integer, Integer> armEnds = new HashMap<>();
    boolean enclosed = true;
    int count = 0;
    for (Token token = lexer.next(); token != null; token = lexer.next()) {
      enclosed &= count == 0 ? token.opens() : !open.isEmpty();
      enclosed &= count != 1 || token.is("define");
      enclosed &= !(token.branches() && open.size() == 1);
      count++;
      if (token.kind() == Lexer.Kind.DIRECTIVE) {
        directives.add(token);
      }
      if (token.opens()) {
        open.add(token);
      } else if ((token.branches() || token.is("endif")) && open.isEmpty()) {
        throw BuildLog.failure(
            location.name(), text, token.line(), "#" + token.keyword() + " without #if");
      } else if (token.is("endif")) {
        open.remove(open.size() - 1);
      }
      if (token.branches() || token.is("endif")) {
        armEnds.put(arms.pop(), directives.size() - 1);
      }
      if (token.opens() || token.branches()) {
        arms.push(directives.size() - 1);
      }
    }
    if (lexer.openCommentLine() != 0) {
      throw BuildLog.failure(
          location.name(), text, lexer.openCommentLine(), "unterminated /* comment");
    }
    if (!open.isEmpty()) {
      Token last = open.get(open.size() - 1);
      throw BuildLog.failure(
          location.name(), text, last.line(), "#" + last.keyword() + " without #endif");
    }
    String guard = null;
    if (enclosed && count > 2) {
      Matcher test = GUARD.matcher(directives.get(0).text());
      if (test.matches() && directives.get(1).macro().equals(test.group(1))) {
        guard = test.group(1);
      }
    }
    boolean once = directives.stream().anyMatch(SourceFile::isPragmaOnce);
    return new SourceFile(location, identity(location), text, directives, guard, armEnds, once);
  }

  static boolean isPragmaOnce(Token directive) {
    return directive.is("pragma") && directive.operand().equals("once");
  }

  private static String identity(SourceLocation location) {
    if (location instanceof SourceLocation.File file) {
      try {
        return file.path().toRealPath().toString();
      } catch (IOException e) {
        return file.name(); // It has been read, so its name will do.
      }
    }
    return "resource:" + location.name();
  }
}
