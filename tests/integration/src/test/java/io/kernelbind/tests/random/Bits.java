package io.kernelbind.tests.random;

import io.kernelbind.tests.random.Specimens.Animal;
import io.kernelbind.tests.random.Specimens.Box;
import io.kernelbind.tests.random.Specimens.Cell;
import io.kernelbind.tests.random.Specimens.Colour;
import io.kernelbind.tests.random.Specimens.Function;
import io.kernelbind.tests.random.Specimens.Pair;
import io.kernelbind.tests.random.Specimens.Point;
import io.kernelbind.tests.random.Specimens.Shape;

/** Sums up a value of any type in a long, so that a program's result depends on all of it. */
public final class Bits {
  private Bits() {}

  public static long bits(boolean value) {
    return value ? 1 : 0;
  }

  public static long bits(long value) {
    return value;
  }

  public static long bits(float value) {
    return Float.floatToIntBits(value);
  }

  public static long bits(double value) {
    return Double.doubleToLongBits(value);
  }

  public static long bits(Colour value) {
    return value == null ? -1 : value.weight;
  }

  public static long bits(Point value) {
    return value == null ? -1 : value.x() * 31L + bits(value.y());
  }

  public static long bits(Pair value) {
    return value == null ? -1 : value.tag() + bits(value.point()) * 31 + bits(value.weight());
  }

  public static long bits(Cell value) {
    return value == null ? -1 : value.count + bits(value.total) * 31 + bits(value.at);
  }

  public static long bits(Animal value) {
    return value == null ? -1 : value.legs;
  }

  public static long bits(Function value) {
    return value == null ? -1 : value.apply(3);
  }

  public static long bits(Shape value) {
    if (value instanceof Box box) {
      return box.width() + box.height() * 31;
    }
    return value == null ? -1 : bits(value.area());
  }

  public static long bitsOf(Object value) {
    if (value instanceof Number number) {
      return number.hashCode();
    }
    return value instanceof Point point ? bits(point) : bits(value instanceof Shape);
  }

  public static long bits(boolean[] value) {
    long sum = 0;
    for (int i = 0; value != null && i < value.length; i++) {
      sum = sum * 31 + bits(value[i]);
    }
    return sum;
  }

  public static long bits(byte[] value) {
    long sum = 0;
    for (int i = 0; value != null && i < value.length; i++) {
      sum = sum * 31 + bits(value[i]);
    }
    return sum;
  }

  public static long bits(char[] value) {
    long sum = 0;
    for (int i = 0; value != null && i < value.length; i++) {
      sum = sum * 31 + bits(value[i]);
    }
    return sum;
  }

  public static long bits(short[] value) {
    long sum = 0;
    for (int i = 0; value != null && i < value.length; i++) {
      sum = sum * 31 + bits(value[i]);
    }
    return sum;
  }

  public static long bits(int[] value) {
    long sum = 0;
    for (int i = 0; value != null && i < value.length; i++) {
      sum = sum * 31 + bits(value[i]);
    }
    return sum;
  }

  public static long bits(long[] value) {
    long sum = 0;
    for (int i = 0; value != null && i < value.length; i++) {
      sum = sum * 31 + bits(value[i]);
    }
    return sum;
  }

  public static long bits(float[] value) {
    long sum = 0;
    for (int i = 0; value != null && i < value.length; i++) {
      sum = sum * 31 + bits(value[i]);
    }
    return sum;
  }

  public static long bits(double[] value) {
    long sum = 0;
    for (int i = 0; value != null && i < value.length; i++) {
      sum = sum * 31 + bits(value[i]);
    }
    return sum;
  }

  public static long bits(Cell[] value) {
    long sum = 0;
    for (int i = 0; value != null && i < value.length; i++) {
      sum = sum * 31 + bits(value[i]);
    }
    return sum;
  }

  public static long bits(int[][] value) {
    long sum = 0;
    for (int i = 0; value != null && i < value.length; i++) {
      sum = sum * 31 + bits(value[i]);
    }
    return sum;
  }
}
