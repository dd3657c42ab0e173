package io.kernelbind.internal.program;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kernelbind.internal.lifetime.DeviceContext;
import io.kernelbind.internal.source.Lexer;
import io.kernelbind.internal.source.Lexer.Token;
import io.kernelbind.internal.source.Outline;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Set;

/**
 * Borrows the driver's preprocessor, which OpenCL gives no way to run alone. The text between the
 * directives is made into a string by a macro, and a probe copies that string out.
 */
final class Preprocessor {
  private static final String CUT = "kernelbind_cut";
  private static final String OPEN = "kernelbind_open";
  private static final String CLOSE = "kernelbind_close";
  private static final int FIRST_CAPACITY = 1 << 18;

  private static final String HEAD =
      """
      #define kernelbind_quote(x) #x
      #define kernelbind_expand(x) kernelbind_quote(x)
      __constant char kernelbind_text[] = ""
      """;

  private static final String COPY =
      """
      %1$s[0] = sizeof(kernelbind_text) - 1;
      for (int i = 0; i < sizeof(kernelbind_text) - 1 && i < %2$s; i++)
        ((__global char *)(%1$s + 1))[i] = kernelbind_text[i];
      """;

  private final DeviceContext device;
  private final String options;

  Preprocessor(DeviceContext device, String options) {
    this.device = device;
    this.options = options;
  }

  /** The {@link Outline} of a text as the compiler sees it, token by token. */
  List<String> outline(String text) {
    return expanded(Outline.of(text));
  }

  /** The same, with its statements. */
  List<String> words(String text) {
    return expanded(Outline.withStatements(text));
  }

  private List<String> expanded(String outline) {
    Set<String> macros = Probes.macros(outline);
    for (Token token : Lexer.tokens(outline)) {
      if (token.opens() || macros.contains(token.text())) {
        return Lexer.words(
            expand(
                outline
                    .lines()
                    .filter(line -> !line.isBlank())
                    .map(line -> line.startsWith("#") ? line : quote(line))
                    .toList()));
      }
    }
    return Lexer.words(outline);
  }

  /** What {@code tokens} become at the end of {@code text}; empty if that point is skipped. */
  String expandAfter(String text, String tokens) {
    List<String> lines = new ArrayList<>();
    int open = 0;
    for (Token token : Lexer.tokens(text)) {
      if (Outline.bearsOnMacros(token)) {
        lines.add("#" + token.text());
        open += token.opens() ? 1 : token.is("endif") ? -1 : 0;
      }
    }
    lines.add(quote(tokens));
    for (; open > 0; open--) {
      lines.add("#endif");
    }
    return expand(lines);
  }

  /** A macro's argument must have matching parentheses, so the others go by a name. */
  private static String quote(String line) {
    StringBuilder quoted = new StringBuilder("kernelbind_expand((" + CUT + " ");
    Deque<Integer> open = new ArrayDeque<>();
    Lexer lexer = Lexer.inLine(line);
    int end = 0;
    for (Token token = lexer.next(); token != null; token = lexer.next()) {
      String word = token.text();
      quoted.append(token.start() == end ? "" : " ");
      if (word.equals("(")) {
        open.push(quoted.length());
      } else if (word.equals(")") && open.poll() == null) {
        word = " " + CLOSE + " ";
      }
      quoted.append(word);
      end = token.end();
    }
    // The last comes first, so the places of the others stay right.
    open.forEach(at -> quoted.replace(at, at + 1, " " + OPEN + " "));
    return quoted.append(" " + CUT + "))").toString();
  }

  /** The string lies in constant memory, so a long text takes several probes. */
  private String expand(List<String> lines) {
    long pageSize = Math.max(1 << 14, device.info.constantMemory() / 4);
    StringBuilder result = new StringBuilder();
    int from = 0;
    while (from < lines.size()) {
      StringBuilder page = new StringBuilder(HEAD);
      long size = 0;
      int to = from;
      for (int i = 0; i < lines.size(); i++) {
        String line = lines.get(i);
        boolean directive = line.startsWith("#");
        boolean onPage = i >= from && (directive ? i == to : size < pageSize);
        if (onPage) {
          size += directive ? 0 : line.length();
          to = i + 1;
        }
        if (onPage || directive) {
          page.append(line).append('\n');
        }
      }
      result.append(read(page.append(";\n").toString(), FIRST_CAPACITY));
      from = to;
    }
    return result
        .toString()
        .replace("(" + CUT, " ")
        .replace(CUT + ")", " ")
        .replace(OPEN, "(")
        .replace(CLOSE, ")");
  }

  private String read(String page, int capacity) {
    String body = COPY.formatted(Probes.OUT, capacity);
    ByteBuffer answer = Probes.run(device, options, page, body, Long.BYTES + capacity);
    int length = Math.toIntExact(answer.getLong());
    if (length > capacity) {
      return read(page, length);
    }
    return UTF_8.decode(answer.limit(Long.BYTES + length)).toString();
  }
}
