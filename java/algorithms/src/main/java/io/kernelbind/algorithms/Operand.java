package io.kernelbind.algorithms;

import io.kernelbind.DeviceArray;
import java.lang.reflect.Array;
import java.util.Set;

/**
 * An array that an algorithm was given, in Java or on the device.
 *
 * @param label how a message names it, such as {@code Algorithms.sort: keys}
 */
record Operand(String label, Object array, Element element, long length) {
  /** Refuses all but arrays of the allowed elements. */
  static Operand of(String method, String parameter, Object array, Set<Element> allowed) {
    String label = "Algorithms." + method + ": " + parameter;
    Class<?> type =
        array == null ? null : array instanceof DeviceArray<?> on ? on.type() : array.getClass();
    for (Element element : allowed) {
      if (element.arrayType == type) {
        long length = array instanceof DeviceArray<?> on ? on.length() : Array.getLength(array);
        return new Operand(label, array, element, length);
      }
    }
    throw new IllegalArgumentException(
        "%s must be one of %s, or a DeviceArray of that, and is %s"
            .formatted(
                label,
                allowed.stream().map(element -> element.arrayType.getSimpleName()).toList(),
                type == null ? null : "of the type " + type.getSimpleName()));
  }

  long bytes() {
    return length * element.bytes;
  }

  /** The same kind of elements in an array of ours. */
  Operand in(DeviceArray<?> other) {
    return new Operand(label, other, element, other.length());
  }

  Operand requireElements() {
    if (length == 0) {
      throw invalid("is empty, so there is no answer");
    }
    return this;
  }

  IllegalArgumentException invalid(String why) {
    return new IllegalArgumentException(label + " " + why);
  }
}
