package io.kernelbind;

import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import org.jspecify.annotations.Nullable;

/** Java's primitive types. The order is shared with the native library. */
enum Element {
  BOOLEAN(1, boolean.class, Boolean.class, null),
  BYTE(1, byte.class, Byte.class, ByteBuffer.class),
  CHAR(2, char.class, Character.class, CharBuffer.class),
  SHORT(2, short.class, Short.class, ShortBuffer.class),
  INT(4, int.class, Integer.class, IntBuffer.class),
  LONG(8, long.class, Long.class, LongBuffer.class),
  FLOAT(4, float.class, Float.class, FloatBuffer.class),
  DOUBLE(8, double.class, Double.class, DoubleBuffer.class);

  private static final Element[] ALL = values();

  final int bytes;
  final Class<?> primitive;
  private final Class<?> box;
  private final @Nullable Class<?> buffer;

  Element(int bytes, Class<?> primitive, Class<?> box, @Nullable Class<?> buffer) {
    this.bytes = bytes;
    this.primitive = primitive;
    this.box = box;
    this.buffer = buffer;
  }

  /** For a primitive type or its box. */
  static @Nullable Element of(@Nullable Class<?> type) {
    for (Element element : ALL) {
      if (type == element.primitive || type == element.box) {
        return element;
      }
    }
    return null;
  }

  static @Nullable Element ofArray(Class<?> type) {
    Class<?> component = type.getComponentType();
    return component != null && component.isPrimitive() ? of(component) : null;
  }

  static @Nullable Element ofBuffer(Class<?> type) {
    for (Element element : ALL) {
      if (element.buffer != null && element.buffer.isAssignableFrom(type)) {
        return element;
      }
    }
    return null;
  }

  /** The bits of a boxed value, in the low bytes. */
  long bits(Object value) {
    return switch (this) {
      case BOOLEAN -> (Boolean) value ? 1 : 0;
      case CHAR -> (Character) value;
      case FLOAT -> Float.floatToRawIntBits((Float) value);
      case DOUBLE -> Double.doubleToRawLongBits((Double) value);
      case BYTE, SHORT, INT, LONG -> ((Number) value).longValue();
    };
  }

  byte[] bytesOf(Object value) {
    byte[] result = new byte[bytes];
    ByteBuffer.allocate(8).order(ByteOrder.LITTLE_ENDIAN).putLong(bits(value)).get(0, result);
    return result;
  }

  /** A short array's elements, padded with zeros to {@code size} bytes. */
  byte[] bytesOfArray(Object array, int size) {
    var result = ByteBuffer.allocate(size);
    for (int index = 0; index < Array.getLength(array); index++) {
      result.put(bytesOf(Array.get(array, index)));
    }
    return result.array();
  }

  /** An array of this type with room for {@code size} bytes. */
  Object newArray(long size) {
    if (size / bytes > Integer.MAX_VALUE - 8) {
      throw new IllegalArgumentException(
          size
              + " bytes would have to be copied through a Java array, which cannot hold them; pass"
              + " less at a time, or use a DeviceArray");
    }
    return Array.newInstance(primitive, (int) (size / bytes));
  }
}
