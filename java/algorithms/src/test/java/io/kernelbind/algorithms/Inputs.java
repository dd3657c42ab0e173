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

  static Object of(Element element, int length, Pattern pattern, Random random) {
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
      values.sort(pattern == Pattern.SORTED ? order() : order().reversed());
    }
    return array(element, values);
  }

  /** Whole numbers, so small that every type adds them exactly. */
  static Object small(Element element, int length, Random random) {
    return array(element, random.ints(length, -9, 10).mapToObj(i -> number(element, i)).toList());
  }

  static Number number(Element element, double value) {
    return switch (element) {
      case BYTE -> (Number) (byte) value;
      case INT -> (Number) (int) value;
      case LONG -> (Number) (long) value;
      case FLOAT -> (Number) (float) value;
      case DOUBLE -> (Number) value;
    };
  }

  /** Boxed numbers compare, and are equal, as in {@link Arrays}. */
  @SuppressWarnings("unchecked")
  static Comparator<Number> order() {
    return (a, b) -> ((Comparable<Number>) a).compareTo(b);
  }

  static List<Number> list(Object array) {
    Object java = array instanceof DeviceArray<?> on ? on.read() : array;
    return IntStream.range(0, Array.getLength(java))
        .mapToObj(i -> (Number) Array.get(java, i))
        .toList();
  }

  static Object array(Element element, List<? extends Number> values) {
    Object array = Array.newInstance(element.arrayType.getComponentType(), values.size());
    for (int i = 0; i < values.size(); i++) {
      Array.set(array, i, values.get(i));
    }
    return array;
  }

  private static Number any(Element element, Random random) {
    return switch (element) {
      case BYTE -> (Number) (byte) random.nextInt();
      case INT -> (Number) random.nextInt();
      case LONG -> (Number) random.nextLong();
      case FLOAT, DOUBLE -> number(element, random.nextGaussian() * 100);
    };
  }
}
