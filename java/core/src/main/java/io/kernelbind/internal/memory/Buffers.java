package io.kernelbind.internal.memory;

import static io.kernelbind.internal.Checks.invalid;

import io.kernelbind.internal.jni.Native;
import io.kernelbind.internal.jni.Protocol.Mode;
import io.kernelbind.internal.memory.Region.Path;
import java.lang.reflect.Array;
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

  public static Region region(Buffer buffer, Mode mode, boolean written) {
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

  /** In bytes, or -1. A buffer over the whole array shows how long its header is. */
  private static long startIn(Object array, Buffer view) {
    long header = Native.hiddenOffset(wrap(array));
    return header == 0 ? -1 : Native.hiddenOffset(view) - header;
  }

  /** Copies part of a primitive array to the window's position, or if {@code inward} from there. */
  static void move(Object array, int from, int length, ByteBuffer window, boolean inward) {
    if (array instanceof boolean[] flags) {
      for (int index = 0, at = window.position(); index < length; index++, at++) {
        if (inward) {
          flags[from + index] = window.get(at) != 0;
        } else {
          window.put(at, (byte) (flags[from + index] ? 1 : 0));
        }
      }
      return;
    }
    Element element = Objects.requireNonNull(Element.ofArray(array.getClass()));
    Buffer typed =
        switch (element) {
          case BOOLEAN, BYTE -> window.slice();
          case CHAR -> window.asCharBuffer();
          case SHORT -> window.asShortBuffer();
          case INT -> window.asIntBuffer();
          case LONG -> window.asLongBuffer();
          case FLOAT -> window.asFloatBuffer();
          case DOUBLE -> window.asDoubleBuffer();
        };
    Buffer part = wrap(array).slice(from, length);
    copy(element, inward ? typed : part, inward ? part : typed, length);
  }

  private static Buffer wrap(Object array) {
    return switch (Objects.requireNonNull(Element.ofArray(array.getClass()))) {
      case BOOLEAN, BYTE -> ByteBuffer.wrap((byte[]) array);
      case CHAR -> CharBuffer.wrap((char[]) array);
      case SHORT -> ShortBuffer.wrap((short[]) array);
      case INT -> IntBuffer.wrap((int[]) array);
      case LONG -> LongBuffer.wrap((long[]) array);
      case FLOAT -> FloatBuffer.wrap((float[]) array);
      case DOUBLE -> DoubleBuffer.wrap((double[]) array);
    };
  }

  /** Copies the first {@code length} elements, and moves no position. */
  private static void copy(Element element, Buffer from, Buffer to, int length) {
    switch (element) {
      case BOOLEAN, BYTE -> ((ByteBuffer) to).put(0, (ByteBuffer) from, 0, length);
      case CHAR -> ((CharBuffer) to).put(0, (CharBuffer) from, 0, length);
      case SHORT -> ((ShortBuffer) to).put(0, (ShortBuffer) from, 0, length);
      case INT -> ((IntBuffer) to).put(0, (IntBuffer) from, 0, length);
      case LONG -> ((LongBuffer) to).put(0, (LongBuffer) from, 0, length);
      case FLOAT -> ((FloatBuffer) to).put(0, (FloatBuffer) from, 0, length);
      case DOUBLE -> ((DoubleBuffer) to).put(0, (DoubleBuffer) from, 0, length);
    }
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
      copy(element, buffer, wrap(array), Array.getLength(array));
    }

    @Override
    public Runnable prepareCopyFrom(Object array) {
      return () -> copy(element, wrap(array), buffer, Array.getLength(array));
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
