package com.aparapi;

import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Copies between rows of primitives and one array in which they follow each other. */
final class Rows {
  private Rows() {}

  /** An array that has no rows is returned as it is. */
  static Object joined(Object array) {
    if (!(array instanceof Object[])) {
      return array;
    }
    Class<?> element = array.getClass();
    while (element.isArray()) {
      element = element.getComponentType();
    }
    Object flat = Array.newInstance(element, Math.toIntExact(length(array)));
    int at = 0;
    for (Object row : innermost(array, new ArrayList<>())) {
      System.arraycopy(row, 0, flat, at, Array.getLength(row));
      at += Array.getLength(row);
    }
    return flat;
  }

  /** That of {@link #joined}. */
  static long length(@Nullable Object array) {
    if (!(array instanceof Object[] rows)) {
      return array == null ? 0 : Array.getLength(array);
    }
    return Arrays.stream(rows).mapToLong(Rows::length).sum();
  }

  static void spread(Object flat, Object array) {
    int at = 0;
    for (Object row : innermost(array, new ArrayList<>())) {
      System.arraycopy(flat, at, row, 0, Array.getLength(row));
      at += Array.getLength(row);
    }
  }

  private static List<Object> innermost(Object array, List<Object> found) {
    if (array instanceof Object[] rows) {
      for (Object row : rows) {
        innermost(row, found);
      }
    } else {
      found.add(array);
    }
    return found;
  }
}
