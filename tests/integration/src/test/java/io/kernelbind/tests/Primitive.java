package io.kernelbind.tests;

import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.Locale;

/** OpenCL C's scalar types, with each value as the {@code long} that C would convert it to. */
enum Primitive {
  CHAR(byte.class, 1),
  UCHAR(byte.class, 1),
  SHORT(short.class, 2),
  USHORT(char.class, 2),
  INT(int.class, 4),
  UINT(int.class, 4),
  LONG(long.class, 8),
  ULONG(long.class, 8),
  FLOAT(float.class, 4),
  DOUBLE(double.class, 8);

  private final Class<?> type;
  final int bytes;

  Primitive(Class<?> type, int bytes) {
    this.type = type;
    this.bytes = bytes;
  }

  boolean isFloating() {
    return this == FLOAT || this == DOUBLE;
  }

  /** The low bits that this type holds exactly. */
  long narrow(long value) {
    return switch (this) {
      case CHAR -> (byte) value;
      case UCHAR -> value & 0xFF;
      case SHORT -> (short) value;
      case USHORT, FLOAT, DOUBLE -> value & 0xFFFF;
      case INT -> (int) value;
      case UINT -> value & 0xFFFFFFFFL;
      case LONG, ULONG -> value;
    };
  }

  Object box(long value) {
    return switch (this) {
      case CHAR, UCHAR -> (byte) value;
      case SHORT -> (short) value;
      case USHORT -> (char) value;
      case INT, UINT -> (int) value;
      case LONG, ULONG -> value;
      case FLOAT -> (float) value;
      case DOUBLE -> (double) value;
    };
  }

  Object array(long[] values) {
    Object array = Array.newInstance(type, values.length);
    for (int i = 0; i < values.length; i++) {
      Array.set(array, i, box(values[i]));
    }
    return array;
  }

  Buffer wrap(Object array) {
    return switch (this) {
      case CHAR, UCHAR -> ByteBuffer.wrap((byte[]) array);
      case SHORT -> ShortBuffer.wrap((short[]) array);
      case USHORT -> CharBuffer.wrap((char[]) array);
      case INT, UINT -> IntBuffer.wrap((int[]) array);
      case LONG, ULONG -> LongBuffer.wrap((long[]) array);
      case FLOAT -> FloatBuffer.wrap((float[]) array);
      case DOUBLE -> DoubleBuffer.wrap((double[]) array);
    };
  }

  /** Copies the array to the start of the bytes, and returns the view of them for this type. */
  Buffer put(ByteBuffer bytes, Object array) {
    return switch (this) {
      case CHAR, UCHAR -> bytes.slice().put(0, (byte[]) array);
      case SHORT -> bytes.asShortBuffer().put(0, (short[]) array);
      case USHORT -> bytes.asCharBuffer().put(0, (char[]) array);
      case INT, UINT -> bytes.asIntBuffer().put(0, (int[]) array);
      case LONG, ULONG -> bytes.asLongBuffer().put(0, (long[]) array);
      case FLOAT -> bytes.asFloatBuffer().put(0, (float[]) array);
      case DOUBLE -> bytes.asDoubleBuffer().put(0, (double[]) array);
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
