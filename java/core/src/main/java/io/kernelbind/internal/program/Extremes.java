package io.kernelbind.internal.program;

import io.kernelbind.internal.source.LineMap;
import java.util.List;

/**
 * Java's min and max for every type: NaN wins, and -0.0 is less than 0.0. OpenCL leaves both open,
 * which makes its own not associative. They are overloaded in the way that drivers' own are.
 */
public final class Extremes {
  private static final String MACROS = "#define _Mn kernelbind_min\n#define _Mx kernelbind_max\n";

  private static final String FUNCTION =
      "static inline __attribute__((overloadable)) %s kernelbind_%s(%1$s a, %1$s b) { return %s;"
          + " }\n";

  private Extremes() {}

  /** What to call in place of "min" or "max". It is as long, so messages keep their columns. */
  public static String spelling(String name) {
    return name.equals("min") ? "_Mn" : "_Mx";
  }

  /** Their definitions, if the code calls them. */
  static String neededBy(String code, String source) {
    if (!code.contains("_Mn") && !code.contains("_Mx")) {
      return "";
    }
    // To name a vector would cost a program that has none its freedom from alignment.
    boolean vectors = PointerAlignment.of(source + code, "") == PointerAlignment.ANY;
    var text = new StringBuilder(LineMap.directive(Appendix.GENERATED, 1) + MACROS);
    for (String lanes : vectors ? List.of("", "2", "3", "4", "8", "16") : List.of("")) {
      for (String integer : "char uchar short ushort int uint long ulong".split(" ", -1)) {
        text.append(FUNCTION.formatted(integer + lanes, "min", "min(a, b)"));
        text.append(FUNCTION.formatted(integer + lanes, "max", "max(a, b)"));
      }
      text.append(floating("float" + lanes, "int" + lanes));
      text.append("#ifdef cl_khr_fp64\n" + floating("double" + lanes, "long" + lanes) + "#endif\n");
    }
    return text.toString();
  }

  /**
   * The choices with either operand first differ only for NaN and for zeros. Their bits together
   * keep a NaN and a sign, and the greater has a sign only if both have.
   */
  private static String floating(String type, String bits) {
    String one = "as_" + bits + "(a > b ? a : b)";
    String other = "as_" + bits + "(b > a ? b : a)";
    String either = "(" + one + " | " + other + ")";
    String magnitude = bits.startsWith("int") ? "INT_MAX" : "LONG_MAX";
    String greater = "(%s & ((%s & %s) | %s))".formatted(either, one, other, magnitude);
    return FUNCTION.formatted(type, "min", "as_" + type + either.replace('>', '<'))
        + FUNCTION.formatted(type, "max", "as_" + type + greater);
  }
}
