package io.kernelbind.internal.memory;

import static io.kernelbind.internal.Checks.invalid;

import io.kernelbind.internal.jni.Native;
import io.kernelbind.internal.memory.Region.Path;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.Objects;

/** NIO buffers as regions: from position to limit, both of which stay as they are. */
public final class Buffers {
  private Buffers() {}

  public static Region region(Buffer buffer, CallMode mode, boolean written) {
    Element element = Objects.requireNonNull(Element.ofBuffer(buffer.getClass()));
    Buffer rest = buffer.slice();
    var contents = new View(rest, element);
    long bytes = (long) rest.remaining() * element.bytes;
    if (rest.hasArray()) {
      return Region.of(rest.array(), rest.arrayOffset(), rest.remaining());
    }
    Object array = rest.isDirect() ? null : Native.hiddenArray(rest, true);
    long start = array == null ? -1 : startIn(array, rest);
    if (array != null && start >= 0 && start + bytes <= Region.of(array).bytes) {
      return contents.isInNativeOrder()
          ? Region.ofView(array, start, bytes, element, contents)
          : new Region(Path.COPY, array, start, bytes, element, contents);
    }
    if (!rest.isDirect() || bytes == 0) {
      return new Region(
          Path.COPY, buffer, (long) buffer.position() * element.bytes, bytes, element, contents);
    }
    boolean inPlace = Segments.staysValid(rest, mode, written) && contents.isInNativeOrder();
    return new Region(
        inPlace ? Path.ADDRESS : Path.COPY,
        Region.OFF_HEAP,
        Native.address(rest),
        bytes,
        element,
        contents);
  }

  /** In bytes, or -1. An empty array of the same type shows how long the header is. */
  private static long startIn(Object array, Buffer view) {
    Buffer empty =
        switch (Objects.requireNonNull(Element.ofArray(array.getClass()))) {
          case BOOLEAN, BYTE -> ByteBuffer.allocate(0);
          case CHAR -> CharBuffer.allocate(0);
          case SHORT -> ShortBuffer.allocate(0);
          case INT -> IntBuffer.allocate(0);
          case LONG -> LongBuffer.allocate(0);
          case FLOAT -> FloatBuffer.allocate(0);
          case DOUBLE -> DoubleBuffer.allocate(0);
        };
    long header = Native.hiddenOffset(empty);
    return header == 0 ? -1 : Native.hiddenOffset(view) - header;
  }

  /** Copies part of a primitive array to the window's position, or if {@code inward} from there. */
  static void move(Object array, int from, int length, ByteBuffer window, boolean inward) {
    Buffer unused =
        switch (Objects.requireNonNull(Element.ofArray(array.getClass()))) {
          case BOOLEAN, BYTE ->
              inward
                  ? window.get(window.position(), (byte[]) array, from, length)
                  : window.put(window.position(), (byte[]) array, from, length);
          case CHAR ->
              inward
                  ? window.asCharBuffer().get((char[]) array, from, length)
                  : window.asCharBuffer().put((char[]) array, from, length);
          case SHORT ->
              inward
                  ? window.asShortBuffer().get((short[]) array, from, length)
                  : window.asShortBuffer().put((short[]) array, from, length);
          case INT ->
              inward
                  ? window.asIntBuffer().get((int[]) array, from, length)
                  : window.asIntBuffer().put((int[]) array, from, length);
          case LONG ->
              inward
                  ? window.asLongBuffer().get((long[]) array, from, length)
                  : window.asLongBuffer().put((long[]) array, from, length);
          case FLOAT ->
              inward
                  ? window.asFloatBuffer().get((float[]) array, from, length)
                  : window.asFloatBuffer().put((float[]) array, from, length);
          case DOUBLE ->
              inward
                  ? window.asDoubleBuffer().get((double[]) array, from, length)
                  : window.asDoubleBuffer().put((double[]) array, from, length);
        };
  }

  /** Has the JDK check that the buffer may be read. */
  static void readFirst(Buffer buffer) {
    Element element = Objects.requireNonNull(Element.ofBuffer(buffer.getClass()));
    new View(buffer, element).copyTo(element.newArray(element.bytes));
  }

  /** Bytes have no order of their own, so one that is not the device's is surely a mistake. */
  public static void checkOrder(ByteBuffer buffer, Object type) {
    if (buffer.order() != ByteOrder.nativeOrder()) {
      throw invalid(
          "the ByteBuffer is big-endian, and its bytes would be misread as %s; call"
              + " order(ByteOrder.nativeOrder()) before filling it",
          type);
    }
  }

  private record View(Buffer buffer, Element element) implements Region.Contents {
    boolean isInNativeOrder() {
      ByteOrder order =
          switch (element) {
            case BOOLEAN, BYTE -> ByteOrder.nativeOrder();
            case CHAR -> ((CharBuffer) buffer).order();
            case SHORT -> ((ShortBuffer) buffer).order();
            case INT -> ((IntBuffer) buffer).order();
            case LONG -> ((LongBuffer) buffer).order();
            case FLOAT -> ((FloatBuffer) buffer).order();
            case DOUBLE -> ((DoubleBuffer) buffer).order();
          };
      return order == ByteOrder.nativeOrder();
    }

    @Override
    public void copyTo(Object array) {
      switch (element) {
        case BOOLEAN, BYTE -> ((ByteBuffer) buffer).get(0, (byte[]) array);
        case CHAR -> ((CharBuffer) buffer).get(0, (char[]) array);
        case SHORT -> ((ShortBuffer) buffer).get(0, (short[]) array);
        case INT -> ((IntBuffer) buffer).get(0, (int[]) array);
        case LONG -> ((LongBuffer) buffer).get(0, (long[]) array);
        case FLOAT -> ((FloatBuffer) buffer).get(0, (float[]) array);
        case DOUBLE -> ((DoubleBuffer) buffer).get(0, (double[]) array);
      }
    }

    @Override
    public Runnable prepareCopyFrom(Object array) {
      return () -> copyFrom(array);
    }

    private void copyFrom(Object array) {
      switch (element) {
        case BOOLEAN, BYTE -> ((ByteBuffer) buffer).put(0, (byte[]) array);
        case CHAR -> ((CharBuffer) buffer).put(0, (char[]) array);
        case SHORT -> ((ShortBuffer) buffer).put(0, (short[]) array);
        case INT -> ((IntBuffer) buffer).put(0, (int[]) array);
        case LONG -> ((LongBuffer) buffer).put(0, (long[]) array);
        case FLOAT -> ((FloatBuffer) buffer).put(0, (float[]) array);
        case DOUBLE -> ((DoubleBuffer) buffer).put(0, (double[]) array);
      }
    }

    @Override
    public boolean encodesLike(Region.Contents other) {
      return other instanceof View that
          ? isInNativeOrder() == that.isInNativeOrder()
          : isInNativeOrder();
    }

    @Override
    public boolean isReadOnly() {
      return buffer.isReadOnly();
    }

    @Override
    public boolean isOpen() {
      return !buffer.isDirect() || Segments.isOpen(buffer);
    }
  }
}
