package io.kernelbind.tests.random;

import java.util.SplittableRandom;

/** Random numbers, of which many lie where arithmetic and conversions have their edges. */
final class Awkward {
  private static final double[] REALS = {
    0,
    0.5,
    0.49999999999999994,
    0.49999997f,
    1,
    2.5,
    0x1p23 + 1,
    0x1p24 + 1,
    0x1p31,
    0x1p31 - 0.5,
    0x1p52 + 1,
    0x1p63,
    Float.MIN_VALUE,
    Float.MIN_NORMAL,
    Float.MAX_VALUE,
    Double.MIN_VALUE,
    Double.MIN_NORMAL,
    Double.MAX_VALUE,
    Double.POSITIVE_INFINITY,
    Double.NaN
  };
  private static final int[] POWERS = {0, 5, 6, 7, 8, 15, 16, 24, 31, 31, 32, 53, 63};

  private Awkward() {}

  static long integer(SplittableRandom random) {
    long sign = random.nextBoolean() ? 1 : -1;
    return switch (random.nextInt(4)) {
      case 0 -> sign * ((1L << POWERS[random.nextInt(POWERS.length)]) + random.nextInt(-1, 2));
      case 1 -> random.nextLong() >> random.nextInt(40);
      default -> random.nextInt(-4, 12);
    };
  }

  static double real(SplittableRandom random) {
    double sign = random.nextBoolean() ? 1 : -1;
    return switch (random.nextInt(8)) {
      case 0, 1 -> sign * REALS[random.nextInt(REALS.length)];
      case 2 -> Math.scalb(sign * random.nextDouble(), random.nextInt(-150, 130));
      case 3 -> random.nextInt(-20, 20) / 4.0;
      default -> sign * random.nextDouble(100);
    };
  }

  static String literal(String type, SplittableRandom random) {
    return switch (type) {
      case "boolean" -> String.valueOf(random.nextBoolean());
      case "int" -> "(" + (int) integer(random) + ")";
      case "long" -> "(" + integer(random) + "L)";
      case "float" -> spelled((float) real(random) + "f");
      case "double" -> spelled(real(random) + "d");
      default -> "((" + type + ") " + (int) integer(random) + ")";
    };
  }

  private static String spelled(String number) {
    return "(" + number.replace("NaN", "0 / 0").replace("Infinity", "1 / 0") + ")";
  }
}
