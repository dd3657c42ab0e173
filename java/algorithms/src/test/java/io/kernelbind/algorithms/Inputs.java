package io.kernelbind.algorithms;

import io.kernelbind.DeviceArray;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Seeded arrays of every type and pattern, and what plain Java makes of them. */
final class Inputs {
  enum Pattern {
    RANDOM,
    SORTED,
    REVERSED,
    CONSTANT,
    FEW,
    EXTREME
  }

  private static final double[] SPECIAL = {
    Double.NaN,
    -0.0,
    0.0,
    Double.NEGATIVE_INFINITY,
    Double.POSITIVE_INFINITY,
    Float.MIN_VALUE,
    -Float.MIN_VALUE,
    -1,
    Double.longBitsToDouble(0xFFF8_1000_0000_0000L)
  };

  private Inputs() {}

  static List<Number> of(Element element, int length, Pattern pattern, Random random) {
    List<Number> pool =
        Stream.generate(() -> any(element, random)).limit(pattern == Pattern.FEW ? 5 : 1).toList();
    List<Number> values = new ArrayList<>();
    for (int i = 0; i < length; i++) {
      values.add(
          switch (pattern) {
            case CONSTANT, FEW -> pool.get(random.nextInt(pool.size()));
            case EXTREME -> number(element, SPECIAL[random.nextInt(SPECIAL.length)]);
            default -> any(element, random);
          });
    }
    if (pattern == Pattern.SORTED || pattern == Pattern.REVERSED) {
      values.sort(pattern == Pattern.SORTED ? order(element) : order(element).reversed());
    }
    return values;
  }

  static Number number(Element element, double value) {
    return switch (element) {
      case FLOAT -> (Number) (float) value;
      case DOUBLE -> (Number) value;
      default ->
          whole(element, (long) value >> (Double.isInfinite(value) ? 64 - 8 * element.bytes : 0));
    };
  }

  /** As a Java array holds it. Integers wrap, and a char is boxed as a short. */
  static Number whole(Element element, long value) {
    return element.isFloating()
        ? number(element, (double) value)
        : switch (element.bytes) {
          case 1 -> (Number) (byte) value;
          case 2 -> (Number) (short) value;
          case 4 -> (Number) (int) value;
          default -> (Number) value;
        };
  }

  /** What an integer stands for. */
  static long exact(Element element, Number value) {
    return value.longValue() & (element.isSigned() ? -1 : -1L >>> (64 - 8 * element.bytes));
  }

  /** Boxed numbers compare, and are equal, as in {@link java.util.Arrays}. */
  @SuppressWarnings("unchecked")
  static Comparator<Number> order(Element element) {
    return element.isSigned()
        ? (a, b) -> ((Comparable<Number>) a).compareTo(b)
        : (a, b) -> Long.compareUnsigned(exact(element, a), exact(element, b));
  }

  static List<Number> list(Object array) {
    Object java = array instanceof DeviceArray<?> on ? on.read() : array;
    return IntStream.range(0, Array.getLength(java))
        .mapToObj(
            i ->
                java instanceof char[] chars
                    ? (Number) (short) chars[i]
                    : (Number) Array.get(java, i))
        .toList();
  }

  static Object array(Element element, List<? extends Number> values) {
    Object array = Array.newInstance(element.arrayType.getComponentType(), values.size());
    for (int i = 0; i < values.size(); i++) {
      Number value = values.get(i);
      Array.set(array, i, element == Element.CHAR ? (Object) (char) value.intValue() : value);
    }
    return array;
  }

  private static Number any(Element element, Random random) {
    return element.isFloating()
        ? number(element, random.nextGaussian() * 100)
        : whole(element, random.nextLong());
  }
}
