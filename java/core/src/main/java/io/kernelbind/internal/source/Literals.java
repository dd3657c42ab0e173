package io.kernelbind.internal.source;

/** Java numbers as OpenCL C constants of the same type and exactly the same value. */
public final class Literals {
  private Literals() {}

  public static String of(int value) {
    // C has no negative literals, and 2147483648 would be a long.
    return value == Integer.MIN_VALUE ? "(-2147483647-1)" : enclose(Integer.toString(value));
  }

  public static String of(long value) {
    return value == Long.MIN_VALUE ? "(-9223372036854775807L-1L)" : enclose(value + "L");
  }

  public static String of(float value) {
    if (Float.isNaN(value)) {
      return "NAN";
    }
    if (Float.isInfinite(value)) {
      return value > 0 ? "INFINITY" : "(-INFINITY)";
    }
    return enclose(Float.toHexString(value) + "f");
  }

  public static String of(double value) {
    return Double.isFinite(value)
        ? enclose(Double.toHexString(value))
        : "((double)" + of((float) value) + ")";
  }

  private static String enclose(String literal) {
    return literal.startsWith("-") ? "(" + literal + ")" : literal;
  }
}
