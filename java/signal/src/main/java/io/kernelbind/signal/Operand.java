package io.kernelbind.signal;

import io.kernelbind.Arg;
import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import java.lang.reflect.Array;
import org.jspecify.annotations.Nullable;

/**
 * An array of floats or doubles, in Java or on the device.
 *
 * @param label how a message names it, such as {@code Fft.forward: z}
 */
record Operand(String label, Object array, Precision precision, long length) {
  /** The longest array that every JVM can make. */
  static final int MOST_IN_JAVA = Integer.MAX_VALUE - 8;

  /** Refuses what the device cannot work on. */
  static Operand of(Device device, String label, @Nullable Object array) {
    if (array == null) {
      throw new IllegalArgumentException(label + " is null");
    }
    Class<?> type = array instanceof DeviceArray<?> on ? on.type() : array.getClass();
    long length = array instanceof DeviceArray<?> on ? on.length() : Array.getLength(array);
    var operand =
        new Operand(
            label, array, type == double[].class ? Precision.DOUBLE : Precision.FLOAT, length);
    if (type != operand.precision.arrayType) {
      throw operand.invalid("holds %s, and must hold float[] or double[]", type.getSimpleName());
    }
    if (array instanceof DeviceArray<?> on && !on.device().equals(device)) {
      throw operand.invalid("is on %s, and must be on %s", on.device(), device);
    }
    if (type == double[].class && !device.extensions().contains("cl_khr_fp64")) {
      throw operand.invalid("holds doubles, which %s does not have; pass floats", device);
    }
    return operand;
  }

  /**
   * Gives a result the type of its input, which has the same numbers and lies in the same place.
   */
  @SuppressWarnings("unchecked")
  static <A> A like(A unusedInput, Object result) {
    return (A) result;
  }

  boolean isInJava() {
    return !(array instanceof DeviceArray);
  }

  /** What it takes of the device's memory during a call, beyond what it holds already. */
  long travellingBytes() {
    return isInJava() ? length * precision.bytes : 0;
  }

  /** As the argument of a kernel that writes all of it, so that a Java array need not go up. */
  Object overwritten() {
    return isInJava() ? Arg.out(array) : array;
  }

  /** Another array of the same precision. */
  Operand with(Object other) {
    long count = other instanceof DeviceArray<?> on ? on.length() : Array.getLength(other);
    return new Operand(label, other, precision, count);
  }

  /** A new Java array of the same precision. */
  Object newJavaArray(long count) {
    if (count > MOST_IN_JAVA) {
      throw invalid("needs a Java array of %s numbers, which is more than one can hold", count);
    }
    return Array.newInstance(precision.arrayType.getComponentType(), (int) count);
  }

  /** Copies some of its numbers to a Java array. */
  void read(long from, Object javaArray, int at, int count) {
    if (isInJava()) {
      System.arraycopy(array, (int) from, javaArray, at, count);
    } else {
      onDevice().read(from, javaArray, at, count);
    }
  }

  /** Replaces some of its numbers with those of a Java array. */
  void write(long from, Object javaArray, int at, int count) {
    if (isInJava()) {
      System.arraycopy(javaArray, at, array, (int) from, count);
    } else {
      onDevice().write(from, javaArray, at, count);
    }
  }

  /** Fills a device array with its numbers from an index on. */
  void copyPartTo(long from, Operand part) {
    if (isInJava()) {
      part.write(0, array, (int) from, (int) part.length);
    } else {
      onDevice().slice(from, part.length).copyTo(part.onDevice());
    }
  }

  /** The reverse of {@link #copyPartTo}. */
  void copyPartFrom(long from, Operand part) {
    if (isInJava()) {
      part.read(0, array, (int) from, (int) part.length);
    } else {
      part.onDevice().copyTo(onDevice().slice(from, part.length));
    }
  }

  @SuppressWarnings("unchecked") // It is only given arrays of its own precision.
  private DeviceArray<Object> onDevice() {
    return (DeviceArray<Object>) array;
  }

  @SuppressWarnings("AnnotateFormatMethod") // Error Prone's annotations are no dependency.
  IllegalArgumentException invalid(String why, Object... values) {
    return new IllegalArgumentException(label + " " + why.formatted(values));
  }
}
