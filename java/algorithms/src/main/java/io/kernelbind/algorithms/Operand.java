package io.kernelbind.algorithms;

import io.kernelbind.DeviceArray;
import java.lang.reflect.Array;
import java.util.List;

/**
 * An array that an algorithm was given, in Java or on the device.
 *
 * @param label how a message names it, such as {@code Algorithms.sort: keys}
 * @param row the length of each row, which is that of the array unless it has been cut into rows
 */
record Operand(String label, Object array, Element element, long length, long row) {
  private static final List<Element> ELEMENTS = List.of(Element.values());

  /** Refuses all but arrays of numbers. */
  static Operand of(String label, Object array, boolean unsigned) {
    if (array == null) {
      throw new IllegalArgumentException(label + " is null");
    }
    Class<?> type = array instanceof DeviceArray<?> on ? on.type() : array.getClass();
    for (Element element : ELEMENTS) {
      if (element.arrayType == type) {
        long length = array instanceof DeviceArray<?> on ? on.length() : Array.getLength(array);
        return new Operand(label, array, unsigned ? element.unsigned() : element, length, length);
      }
    }
    throw new IllegalArgumentException(
        label + " must hold numbers, and is of the type " + type.getSimpleName());
  }

  long bytes() {
    return length * element.bytes;
  }

  long rows() {
    return row == 0 ? 1 : length / row;
  }

  boolean isOnDevice() {
    return array instanceof DeviceArray;
  }

  Operand inRowsOf(long rowLength) {
    if (length % rowLength != 0) {
      throw invalid(
          "has " + length + " elements, which is no whole number of rows of " + rowLength);
    }
    return new Operand(label, array, element, length, rowLength);
  }

  Operand unsigned() {
    return new Operand(label, array, element.unsigned(), length, row);
  }

  /** An array of ours with as many rows. */
  Operand beside(DeviceArray<?> other, Element its) {
    return new Operand(label, other, its, other.length(), other.length() / rows());
  }

  Operand requireElements() {
    if (row == 0) {
      throw invalid("is empty, so there is no answer");
    }
    return this;
  }

  Operand requireIndexable() {
    if (row > Integer.MAX_VALUE) {
      throw invalid("has " + row + " elements, and its indices must fit in an int; use slices");
    }
    return this;
  }

  Operand requireAsLongAs(Operand keys) {
    if (length != keys.length) {
      throw invalid("has " + length + " elements, and keys has " + keys.length);
    }
    return this;
  }

  IllegalArgumentException invalid(String why) {
    return new IllegalArgumentException(label + " " + why);
  }
}
