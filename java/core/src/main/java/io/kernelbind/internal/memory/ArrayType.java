package io.kernelbind.internal.memory;

import static io.kernelbind.internal.Checks.invalid;

import io.kernelbind.DataType;
import io.kernelbind.internal.Checks;
import io.kernelbind.internal.jni.Protocol.Mode;
import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The elements of a device array: a primitive type, or a record with its layout.
 *
 * @param type the Java array type
 */
public record ArrayType<A>(Class<A> type, @Nullable RecordCodec codec, int stride) {
  public static <A> ArrayType<A> of(Class<A> type, @Nullable DataType layout) {
    Element element = Element.ofArray(Checks.given(type, "the array type"));
    if (element != null && layout == null) {
      return new ArrayType<>(type, null, element.bytes);
    }
    Class<?> record = type.getComponentType();
    if (record == null || !record.isRecord()) {
      String wanted = layout == null ? "primitives or records, such as float[].class" : "records";
      throw invalid("%s is not an array of %s", type.getSimpleName(), wanted);
    }
    RecordCodec codec = layout == null ? RecordCodec.of(record) : RecordCodec.of(record, layout);
    return new ArrayType<>(type, codec, codec.size());
  }

  Class<?> component() {
    return Objects.requireNonNull(type.getComponentType());
  }

  public A newArray(long length) {
    if (length > Integer.MAX_VALUE - 8) {
      throw invalid("%s elements do not fit in a Java array; read a part", length);
    }
    return type.cast(Array.newInstance(component(), (int) length));
  }

  public int lengthOf(@Nullable Object array) {
    Object given = Checks.given(array, "the Java array");
    if (!type.isInstance(given)) {
      throw invalid("a %s is no %s", given.getClass().getSimpleName(), type.getSimpleName());
    }
    return Array.getLength(given);
  }

  public Region region(@Nullable Object array, int from, int length) {
    Checks.within(from, length, lengthOf(array), "the Java array");
    Object given = Objects.requireNonNull(array);
    return codec == null
        ? Region.of(given, from, length)
        : RecordArray.region((Object[]) given, from, length, codec);
  }

  /** Takes a buffer of this element type, or raw bytes. */
  public Region region(Buffer buffer, boolean written) {
    Element element = Element.ofBuffer(Checks.given(buffer, "the buffer").getClass());
    if (element != Element.BYTE && element != Element.ofArray(type)) {
      Class<?> given = Objects.requireNonNull(element).primitive;
      throw invalid(
          "a buffer of %s does not hold the elements of a %s", given, type.getSimpleName());
    }
    Region region = whole(Buffers.region(buffer, Mode.DIRECT, written));
    if (buffer instanceof ByteBuffer bytes && stride > 1) {
      Buffers.checkOrder(bytes, component().getSimpleName());
    }
    return region;
  }

  /** Takes all of a Java array, a buffer or a segment. */
  public Region regionOfAny(Object memory, boolean written) {
    if (Checks.given(memory, "the memory") instanceof Buffer buffer) {
      return region(buffer, written);
    }
    return Segments.isSegment(memory.getClass())
        ? whole(Segments.region(memory, Mode.DIRECT, written))
        : region(memory, 0, lengthOf(memory));
  }

  private Region whole(Region region) {
    if (region.bytes % stride != 0) {
      throw invalid("%s bytes are no whole number of elements of %s bytes", region.bytes, stride);
    }
    return region;
  }

  /** One element as the device holds it. {@code beforeReading} is given each array inside it. */
  public byte[] encode(Object value, Consumer<Region> beforeReading) {
    Checks.given(value, "the value");
    if (codec != null && component().isInstance(value)) {
      codec.forEachArrayIn(value, beforeReading);
      return codec.encode(value);
    }
    Element own = Element.ofArray(type);
    if (own != null) {
      Object exact = own.exactly(value, true, true);
      if (exact != null) {
        return own.encode(new Object[] {exact}, stride);
      }
    }
    String name = value.getClass().getSimpleName();
    throw invalid("the %s %s is no element of a %s", name, value, type.getSimpleName());
  }
}
