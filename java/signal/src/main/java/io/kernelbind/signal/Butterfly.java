package io.kernelbind.signal;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Writes a short transform as straight-line C, whose values stay in registers. */
final class Butterfly {
  private final Precision precision;
  private final StringBuilder body = new StringBuilder();
  private int variables;

  private Butterfly(Precision precision) {
    this.precision = precision;
  }

  /** A function such as {@code butterfly8(vec* v)}, which transforms that many in place. */
  static String function(int radix, Precision precision) {
    var writer = new Butterfly(precision);
    List<String> results =
        writer.transform(
            IntStream.range(0, radix).mapToObj(i -> writer.let("v[" + i + "]")).toList());
    for (int i = 0; i < radix; i++) {
      writer.body.append("  v[" + i + "] = " + results.get(i) + ";\n");
    }
    return "INLINE void butterfly" + radix + "(vec* v) {\n" + writer.body + "}\n";
  }

  /** Takes the names of the inputs, and gives those of the outputs. */
  private List<String> transform(List<String> x) {
    int n = x.size();
    if (n <= 2) {
      return n == 1
          ? x
          : List.of(let(x.get(0) + " + " + x.get(1)), let(x.get(0) + " - " + x.get(1)));
    }
    int factor = n > 4 && n % 4 == 0 ? 4 : Factors.smallest(n);
    return factor == n ? prime(x) : composite(x, factor);
  }

  /** Cooley and Tukey's step: transforms {@code ways} interleaved parts, and then across them. */
  private List<String> composite(List<String> x, int ways) {
    int n = x.size();
    int length = n / ways;
    List<List<String>> parts = new ArrayList<>();
    for (int way = 0; way < ways; way++) {
      int first = way;
      parts.add(
          transform(IntStream.range(0, length).mapToObj(i -> x.get(first + ways * i)).toList()));
    }
    String[] y = new String[n];
    for (int k = 0; k < length; k++) {
      List<String> turned = new ArrayList<>();
      for (int way = 0; way < ways; way++) {
        turned.add(turn(parts.get(way).get(k), way * k, n));
      }
      List<String> across = transform(turned);
      for (int way = 0; way < ways; way++) {
        y[k + length * way] = across.get(way);
      }
    }
    return Arrays.asList(y);
  }

  /** The definition for an odd length. Outputs k and n - k share their sums. */
  private List<String> prime(List<String> x) {
    int n = x.size();
    List<String> sums = new ArrayList<>();
    List<String> differences = new ArrayList<>();
    for (int j = 1; j <= n / 2; j++) {
      sums.add(let(x.get(j) + " + " + x.get(n - j)));
      differences.add(let("quarter(" + x.get(j) + " - " + x.get(n - j) + ")"));
    }
    String[] y = new String[n];
    y[0] = let(x.get(0) + " + " + String.join(" + ", sums));
    for (int k = 1; k <= n / 2; k++) {
      List<String> cosines = new ArrayList<>(List.of(x.get(0)));
      List<String> sines = new ArrayList<>();
      for (int j = 1; j <= n / 2; j++) {
        cosines.add(times(sums.get(j - 1), Roots.cos((long) j * k, n)));
        sines.add(times(differences.get(j - 1), Roots.sin((long) j * k, n)));
      }
      String even = let(String.join(" + ", cosines));
      String odd = let(String.join(" + ", sines));
      y[k] = let(even + " + " + odd);
      y[n - k] = let(even + " - " + odd);
    }
    return Arrays.asList(y);
  }

  /** Multiplies by exp(-2 pi i k / n). */
  private String turn(String x, int k, int n) {
    String quarter = "quarter(" + x + ")";
    if (4 * k % n == 0) {
      return let(List.of(x, quarter, "-" + x, "-" + quarter).get(4 * k / n));
    }
    return let(times(x, Roots.cos(k, n)) + " + " + times(quarter, Roots.sin(k, n)));
  }

  private String times(String x, double constant) {
    return x + " * " + precision.literal(constant);
  }

  private String let(String expression) {
    String name = "t" + variables++;
    body.append("  vec " + name + " = " + expression + ";\n");
    return name;
  }
}
