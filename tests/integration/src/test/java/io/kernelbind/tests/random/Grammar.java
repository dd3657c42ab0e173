package io.kernelbind.tests.random;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kernelbind.testing.Scale;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * The rules by which programs are written, from the text files beside this class.
 *
 * <p>{@code == symbol a b} starts a symbol's rules, which are added once for each further word,
 * with that in place of {@code #}. A rule starts with its weight. A dot before that marks one that
 * is taken when the size has run out, and {@code !} one that may fail. The rest is Java, where
 * {@code $a} is a new name, and backticks hold one of these:
 *
 * <ul>
 *   <li>{@code symbol}, or {@code symbol 3} with a size. Those in capitals are statements.
 *   <li>{@code 'int} is a literal, and {@code words a b} one of the words.
 *   <li>{@code ?int} is a variable of the type, {@code =int} one that can be assigned, and {@code
 *       @id} the one of that name. {@code &int} writes nothing. With none in scope, the rule is not
 *       taken.
 *   <li>{@code +int $a} declares a variable, until its braces or its rule end. Lambdas can capture
 *       {@code +final int $a}, and {@code +fixed int $a} can only be read.
 *   <li>{@code capture} hides all that is not final, and {@code parameters} declares the kernel's.
 * </ul>
 */
final class Grammar {
  /** Its pieces are Java and what stood in backticks, by turns. */
  record Rule(int weight, boolean isLeaf, boolean mayFail, List<String> pieces) {}

  private static final Map<String, List<Rule>> RULES = new HashMap<>();

  static {
    List.of("numbers", "objects", "statements", "indices", "groups", "lambdas")
        .forEach(Grammar::read);
  }

  private Grammar() {}

  static List<Rule> rules(String symbol) {
    return Objects.requireNonNull(RULES.get(symbol), symbol);
  }

  private static void read(String name) {
    try (InputStream file = Grammar.class.getResourceAsStream(name + ".txt")) {
      List<String> heading = List.of();
      for (String line : new String(file.readAllBytes(), UTF_8).lines().toList()) {
        if (line.startsWith("== ")) {
          heading = List.of(line.substring(3).split(" "));
        } else if (!line.isEmpty() && !line.startsWith("//")) {
          for (String word : heading.size() == 1 ? heading : heading.subList(1, heading.size())) {
            add(heading.get(0).replace("#", word), line.replace("#", word));
          }
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void add(String symbol, String line) {
    // Mesa cannot give the JVM's bits for these, and so is refused them.
    if (Scale.isOnRusticl() && line.matches(".*([Ff]loat|Pair|fma|IEEE|% `double).*")) {
      return;
    }
    String[] parts = line.split(" ", 2);
    int weight = Integer.parseInt(parts[0].replaceAll("\\D", ""));
    List<String> pieces = List.of(parts[1].split("`", -1));
    RULES
        .computeIfAbsent(symbol, key -> new ArrayList<>())
        .add(new Rule(weight, line.startsWith("."), line.startsWith("!"), pieces));
  }
}
