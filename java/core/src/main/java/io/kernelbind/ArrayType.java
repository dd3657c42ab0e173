package io.kernelbind;

import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The elements of a device array: a primitive type, or a record with its layout.
 *
 * @param type the Java array type
 */
record ArrayType<A>(Class<A> type, @Nullable RecordCodec codec, int stride) {
  static <A> ArrayType<A> of(Class<A> type, @Nullable DataType layout) {
    Element element = Element.ofArray(Checks.given(type, "the array type"));
    if (element != null && layout == null) {
      return new ArrayType<>(type, null, element.bytes);
    }
    Class<?> record = type.getComponentType();
    if (record == null || !record.isRecord()) {
      throw new IllegalArgumentException(
          type.getSimpleName()
              + " is not an array of "
              + (layout == null ? "primitives or records, such as float[].class" : "records"));
    }
    RecordCodec codec = layout == null ? RecordCodec.of(record) : RecordCodec.of(record, layout);
    return new ArrayType<>(type, codec, codec.size());
  }

  Class<?> component() {
    return Objects.requireNonNull(type.getComponentType());
  }

  A newArray(long length) {
    if (length > Integer.MAX_VALUE - 8) {
      throw new IllegalArgumentException(
          length + " elements do not fit in a Java array; read a part");
    }
    return type.cast(Array.newInstance(component(), (int) length));
  }

  int lengthOf(@Nullable Object array) {
    Object given = Checks.given(array, "the Java array");
    if (!type.isInstance(given)) {
      throw new IllegalArgumentException(
          "a " + given.getClass().getSimpleName() + " is no " + type.getSimpleName());
    }
    return Array.getLength(given);
  }

  Region region(@Nullable Object array, int from, int length) {
    Checks.within(from, length, lengthOf(array), "the Java array");
    Object given = Objects.requireNonNull(array);
    return codec == null
        ? Region.of(given, from, length)
        : Region.ofRecords((Object[]) given, from, length, codec);
  }

  /** Takes a buffer of this element type, or raw bytes. */
  Region region(Buffer buffer, boolean written) {
    Element element = Element.ofBuffer(Checks.given(buffer, "the buffer").getClass());
    if (buffer instanceof ByteBuffer bytes && stride > 1) {
      Buffers.checkOrder(bytes, component().getSimpleName());
    } else if (element != Element.BYTE && element != Element.ofArray(type)) {
      throw new IllegalArgumentException(
          "a buffer of "
              + Objects.requireNonNull(element).primitive
              + " does not hold the elements of a "
              + type.getSimpleName());
    }
    Region region = Buffers.region(buffer, Timing.CALL, written);
    if (region.bytes % stride != 0) {
      throw new IllegalArgumentException(
          region.bytes + " bytes are no whole number of elements of " + stride + " bytes");
    }
    return region;
  }

  /** One element as the device holds it. */
  byte[] encode(Object value) {
    Element element = Element.of(Checks.given(value, "the value").getClass());
    if (codec != null && component().isInstance(value)) {
      ByteBuffer bytes = ByteBuffer.allocate(stride).order(ByteOrder.nativeOrder());
      Region.forEachArrayIn(value, codec, Arguments::copiedNow);
codec.write(value, bytes, 0);
      return bytes.array();
    }
    Element own = Element.ofArray(type);
    if (own != null && own == element) {
      return own.bytesOf(value);
    }
    if (own != null && value instanceof Integer number) {
      Object exact = exactly(own, number);
      if (exact != null) {
        return own.bytesOf(exact);
      }
    }
    throw new IllegalArgumentException(
        "the "
            + value.getClass().getSimpleName()
            + " "
            + value
            + " is no element of a "
            + type.getSimpleName());
  }

  /** So that {@code fill(0)} works on any array of numbers. */
  private static @Nullable Object exactly(Element element, int number) {
    return switch (element) {
      case BYTE -> (byte) number == number ? Byte.valueOf((byte) number) : null;
      case CHAR -> (char) number == number ? Character.valueOf((char) number) : null;
      case SHORT -> (short) number == number ? Short.valueOf((short) number) : null;
      case LONG -> Long.valueOf(number);
      case FLOAT -> (long) (float) number == number ? Float.valueOf((float) number) : null;
      case DOUBLE -> Double.valueOf(number);
      case BOOLEAN, INT -> null;
    };
  }
}
