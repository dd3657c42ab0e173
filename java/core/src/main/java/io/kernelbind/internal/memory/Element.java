package io.kernelbind.internal.memory;

import static io.kernelbind.internal.Checks.invalid;

import io.kernelbind.internal.jni.Protocol;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Java's primitive types, and their boxed values as bytes. */
public enum Element implements Codec {
  BOOLEAN(1, boolean.class, Boolean.class, null),
  BYTE(1, byte.class, Byte.class, ByteBuffer.class),
  CHAR(2, char.class, Character.class, CharBuffer.class),
  SHORT(2, short.class, Short.class, ShortBuffer.class),
  INT(4, int.class, Integer.class, IntBuffer.class),
  LONG(8, long.class, Long.class, LongBuffer.class),
  FLOAT(4, float.class, Float.class, FloatBuffer.class),
  DOUBLE(8, double.class, Double.class, DoubleBuffer.class);

  private static final Element[] ALL = values();

  public final int bytes;
  public final Class<?> primitive;
  public final Protocol.Element encoded = Protocol.Element.valueOf(name());
  private final Class<?> box;
  private final @Nullable Class<?> buffer;

  Element(int bytes, Class<?> primitive, Class<?> box, @Nullable Class<?> buffer) {
    this.bytes = bytes;
    this.primitive = primitive;
    this.box = box;
    this.buffer = buffer;
  }

  /** For a primitive type or its box. */
  public static @Nullable Element of(@Nullable Class<?> type) {
    for (Element element : ALL) {
      if (type == element.primitive || type == element.box) {
        return element;
      }
    }
    return null;
  }

  public static @Nullable Element ofArray(Class<?> type) {
    Class<?> component = type.getComponentType();
    return component != null && component.isPrimitive() ? of(component) : null;
  }

  public static @Nullable Element ofBuffer(Class<?> type) {
    for (Element element : ALL) {
      if (element.buffer != null && element.buffer.isAssignableFrom(type)) {
        return element;
      }
    }
    return null;
  }

  /**
   * A number as this type's box, or null if that would change it. An integer type has the ranges
   * that are asked for.
   */
  public @Nullable Object exactly(Object value, boolean signed, boolean unsigned) {
    Element given = of(value.getClass());
    if (given == this) {
      return value;
    }
    if (this == BOOLEAN || given == null || !(value instanceof Number number)) {
      return null;
    }
    if (given == FLOAT || given == DOUBLE) {
      double real = number.doubleValue();
      if (this == DOUBLE) {
        return real;
      }
      return this == FLOAT && Double.compare((float) real, real) == 0
          ? Float.valueOf((float) real)
          : null;
    }
    long whole = number.longValue();
    int spare = Long.SIZE - Byte.SIZE * bytes;
    boolean fits =
        (signed && whole << spare >> spare == whole)
            || (unsigned && whole >= 0 && whole << spare >>> spare == whole);
    return switch (this) {
      case FLOAT ->
          whole != Long.MAX_VALUE && (long) (float) whole == whole
              ? Float.valueOf((float) whole)
              : null;
      case DOUBLE ->
          whole != Long.MAX_VALUE && (long) (double) whole == whole
              ? Double.valueOf((double) whole)
              : null;
      case CHAR -> fits && whole >= 0 ? Character.valueOf((char) whole) : null;
      case SHORT -> fits ? Short.valueOf((short) whole) : null;
      case INT -> fits ? Integer.valueOf((int) whole) : null;
      case LONG -> fits ? Long.valueOf(whole) : null;
      case BOOLEAN, BYTE -> fits ? Byte.valueOf((byte) whole) : null;
    };
  }

  /** The bits of a boxed value, in the low bytes. */
  public long bits(Object value) {
    return switch (this) {
      case BOOLEAN -> (Boolean) value ? 1 : 0;
      case CHAR -> (Character) value;
      case FLOAT -> Float.floatToRawIntBits((Float) value);
      case DOUBLE -> Double.doubleToRawLongBits((Double) value);
      case BYTE, SHORT, INT, LONG -> ((Number) value).longValue();
    };
  }

  @Override
  public void write(Object value, ByteBuffer out, int at) {
    switch (bytes) {
      case 1 -> out.put(at, (byte) bits(value));
      case 2 -> out.putShort(at, (short) bits(value));
      case 4 -> out.putInt(at, (int) bits(value));
      default -> out.putLong(at, bits(value));
    }
  }

  @Override
  public Object read(ByteBuffer in, int at) {
    return switch (this) {
      case BOOLEAN -> in.get(at) != 0;
      case BYTE -> in.get(at);
      case SHORT -> in.getShort(at);
      case CHAR -> in.getChar(at);
      case INT -> in.getInt(at);
      case LONG -> in.getLong(at);
      case FLOAT -> in.getFloat(at);
      case DOUBLE -> in.getDouble(at);
    };
  }

  @Override
  public void describe(int at, List<Run> runs) {
    boolean floating = this == FLOAT || this == DOUBLE;
    Run last = runs.isEmpty() ? null : runs.get(runs.size() - 1);
    boolean joins =
        last != null && last.end() == at && last.width() == bytes && last.floating() == floating;
    int start = joins ? runs.remove(runs.size() - 1).start() : at;
    runs.add(new Run(start, at + bytes, bytes, floating));
  }

  /** The elements of an array, boxed or not, padded with zeros to {@code size} bytes. */
  public byte[] encode(Object array, int size) {
    ByteBuffer out = ByteBuffer.allocate(size).order(ByteOrder.nativeOrder());
    for (int index = 0; index < Array.getLength(array); index++) {
      write(Array.get(array, index), out, index * bytes);
    }
    return out.array();
  }

  /** Copies a whole array of this type to some bytes. */
  public void put(Object array, ByteBuffer bytes, int at) {
    int length = Array.getLength(array);
    Buffers.move(
        array, 0, length, bytes.slice(at, length * this.bytes).order(bytes.order()), false);
  }

  /** An array of this type with room for {@code size} bytes. */
  public Object newArray(long size) {
    if (size / bytes > Integer.MAX_VALUE - 8) {
      throw invalid(
          "%s bytes would have to be copied through a Java array, which cannot hold them; pass less"
              + " at a time, or use a DeviceArray",
          size);
    }
    return Array.newInstance(primitive, (int) (size / bytes));
  }
}
