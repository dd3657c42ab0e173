package io.kernelbind.tuner;

import java.lang.reflect.Array;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.IntToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** Copies and compares what a trial works on: numbers, records, and arrays of them to any depth. */
final class Data {
  private Data() {}

  /** Records are values, and are not copied. */
  static Object copy(Object data) {
    if (!data.getClass().isArray()) {
      return data;
    }
    int length = Array.getLength(data);
    Object copy = Array.newInstance(data.getClass().getComponentType(), length);
    System.arraycopy(data, 0, copy, 0, length);
    if (copy instanceof Object[] rows) {
      Arrays.setAll(rows, i -> rows[i] == null ? null : copy(rows[i]));
    }
    return copy;
  }

  /** Gives an array, and the rows in it, the content of its copy. */
  static void restore(Object array, Object copy) {
    if (array instanceof Object[] rows) {
      for (int i = 0; i < rows.length; i++) {
        Object saved = ((Object[]) copy)[i];
        if (saved != null && saved.getClass().isArray()) {
          restore(rows[i], saved);
        } else {
          rows[i] = saved;
        }
      }
    } else {
      System.arraycopy(copy, 0, array, 0, Array.getLength(array));
    }
  }

  /** Such as {@code float[480][640]}. */
  static String shape(Object array) {
    int length = Array.getLength(array);
    Object row = array instanceof Object[] rows && length > 0 ? rows[0] : null;
    String inner =
        row != null && row.getClass().isArray()
            ? shape(row)
            : array.getClass().getComponentType().getSimpleName();
    return inner.replaceFirst("(?=\\[|$)", "[" + length + "]");
  }

  /** Where and how the two differ, or null. */
  static @Nullable String difference(
      @Nullable Object actual, @Nullable Object expected, Tolerance tolerance) {
    if (Objects.deepEquals(actual, expected)) {
      return null;
    }
    if (actual != null && expected != null && actual.getClass() == expected.getClass()) {
      if (actual.getClass().isArray()) {
        return differenceOfArrays(actual, expected, tolerance);
      }
      if (actual instanceof Record) {
        return difference(components(actual), components(expected), tolerance);
      }
      if ((actual instanceof Float || actual instanceof Double)
          && tolerance.allows(
              ((Number) actual).doubleValue(), ((Number) expected).doubleValue(), 0)) {
        return null;
      }
    }
    return " is " + actual + ", not " + expected;
  }

  private static @Nullable String differenceOfArrays(
      Object actual, Object expected, Tolerance tolerance) {
    int length = Array.getLength(expected);
    if (Array.getLength(actual) != length) {
      return " has " + Array.getLength(actual) + " elements, not " + length;
    }
    IntToDoubleFunction ours = numbers(actual);
    IntToDoubleFunction theirs = numbers(expected);
    double usual = theirs == null ? 0 : Tolerance.usualSize(length, theirs);
    for (int i = 0; i < length; i++) {
      if (ours == null
          || theirs == null
          || !tolerance.allows(ours.applyAsDouble(i), theirs.applyAsDouble(i), usual)) {
        String inside = difference(Array.get(actual, i), Array.get(expected, i), tolerance);
        if (inside != null) {
          return "[" + i + "]" + inside;
        }
      }
    }
    return null;
  }

  private static @Nullable IntToDoubleFunction numbers(Object array) {
    if (array instanceof float[] floats) {
      return i -> floats[i];
    }
    return array instanceof double[] doubles ? i -> doubles[i] : null;
  }

  private static Object[] components(Object record) {
    RecordComponent[] components = record.getClass().getRecordComponents();
    Object[] values = new Object[components.length];
    for (int i = 0; i < values.length; i++) {
      try {
        components[i].getAccessor().setAccessible(true);
        values[i] = components[i].getAccessor().invoke(record);
      } catch (ReflectiveOperationException e) {
        throw new IllegalArgumentException("Tuner: cannot read " + components[i], e);
      }
    }
    return values;
  }
}
