package io.kernelbind;

import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A stretch of memory that a command is given, and how the native library reaches it. */
final class Region {
  /** The base of all memory outside the Java heap. */
  static final Object OFF_HEAP = new Object();

  enum Path {
    /** The base is a primitive array. */
    ARRAY,
    /** The start is an address that stays valid while the contents are reachable. */
    ADDRESS,
    /** Only Java can reach it, so it goes through a temporary array. */
    COPY,
    /** The base is an {@link Allocation}. */
    RESIDENT
  }

  /** Copies a region to and from an array of its element type and length. */
  interface Contents {
    void copyTo(Object array);

    void copyFrom(Object array);

    boolean isReadOnly();

    /** The same, but whatever can refuse the array runs now, and the result does the writing. */
    default Runnable prepareCopyFrom(Object array) {
      return () -> copyFrom(array);
    }

    /** Whether the same memory makes the same bytes through both. */
    default boolean encodesLike(Contents other) {
      return true;
    }

    /** False once the memory's arena has been closed. */
    default boolean isOpen() {
      return true;
    }

    /** Something that is deeply equal to a later snapshot unless the contents have changed. */
    default @Nullable Object snapshot() {
      return null;
    }
  }

  final Path path;

  /** What the start counts from. */
  final Object base;

  final long start;
  final long bytes;
  final Element element;

  /** Null for a resident, and for an array that needs no more than its base. */
  final @Nullable Contents contents;

  Region(
      Path path,
      Object base,
      long start,
      long bytes,
      Element element,
      @Nullable Contents contents) {
    this.path = path;
    this.base = base;
    this.start = start;
    this.bytes = bytes;
    this.element = element;
    this.contents = contents;
  }

  /** A whole primitive array. */
  static Region of(Object array) {
    return of(array, 0, Array.getLength(array));
  }

  static Region of(Object array, int from, int length) {
    Element element = Objects.requireNonNull(Element.ofArray(array.getClass()));
    return new Region(
        Path.ARRAY,
        array,
        (long) from * element.bytes,
        (long) length * element.bytes,
        element,
        null);
  }

  /**
   * Part of a primitive array, as a buffer or a segment of {@code element} in native order sees it.
   */
  static Region ofView(Object array, long start, long bytes, Element element, Contents view) {
    Element own = Objects.requireNonNull(Element.ofArray(array.getClass()));
    return (start | bytes) % own.bytes == 0
        ? new Region(Path.ARRAY, array, start, bytes, own, view)
        : new Region(Path.COPY, array, start, bytes, element, view);
  }

  static Region ofRecords(Object[] records, int from, int length, RecordCodec codec) {
    long size = codec.size();
    return new Region(
        Path.COPY,
        records,
        from * size,
        length * size,
        Element.BYTE,
        new Records(records, from, length, codec));
  }

  static Region resident(Allocation allocation, long start, long bytes) {
    return new Region(Path.RESIDENT, allocation, start, bytes, Element.BYTE, null);
  }

  boolean isReadOnly() {
    return contents != null && contents.isReadOnly();
  }

  boolean isOpen() {
    return contents == null || contents.isOpen();
  }

  boolean isWholeArray() {
    return path == Path.ARRAY && bytes == (long) Array.getLength(base) * element.bytes;
  }

  boolean overlaps(Region other) {
    if (base == other.base) {
      return Math.max(start, other.start) < Math.min(start + bytes, other.start + other.bytes);
    }
    // A host array is also reached through its views.
    long own = address();
    long others = other.address();
    return own != 0
        && others != 0
        && Math.max(own, others) < Math.min(own + bytes, others + other.bytes);
  }

  /** Also true where that cannot be told, on a JDK whose views hide their arrays well. */
  boolean mayOverlap(Region other) {
    return overlaps(other)
        || (isOnHeap()
            && other.isOnHeap()
            && !(base.getClass().isArray() && other.base.getClass().isArray()));
  }

  private boolean isOnHeap() {
    return bytes > 0 && base != OFF_HEAP && path != Path.RESIDENT;
  }

  /** Where Java's buffers reach it outside the heap, or zero. */
  long address() {
    if (base instanceof Allocation allocation) {
      return allocation.address == 0 ? 0 : allocation.address + start;
    }
    return base == OFF_HEAP ? start : 0;
  }

  /** Whether one copy on the device can stand for both. */
  boolean isSameAs(Region other) {
    return base == other.base
        && start == other.start
        && bytes == other.bytes
        && path == other.path
        && (path != Path.COPY || (element == other.element && Objects.requireNonNull(contents).encodesLike(Objects.requireNonNull(other.contents))));
  }

  /** The arrays inside records, which are read when the records are encoded. */
  void forEachInnerArray(Consumer<Region> action) {
    if (contents instanceof Records inner) {
      for (int index = 0; index < inner.length; index++) {
        forEachArrayIn(inner.records[inner.from + index], inner.codec, action);
      }
    }
  }

  static void forEachArrayIn(@Nullable Object record, RecordCodec codec, Consumer<Region> action) {
    if (record != null) {
      codec.forEachArray(record, array -> action.accept(array instanceof Object[] ? new Region(Path.COPY, array, 0, Long.MAX_VALUE, Element.BYTE, null) : of(array)));
    }
  }

  /** The contents as they are now, in an array of their own. */
  Object copy() {
    Object copy = element.newArray(bytes);
    if (contents != null && path != Path.ARRAY) {
      contents.copyTo(copy);
    } else {
      System.arraycopy(base, (int) (start / element.bytes), copy, 0, Array.getLength(copy));
    }
    return copy;
  }

  /** For {@link Objects#deepEquals}. */
  Object snapshot() {
    Object own = contents == null ? null : contents.snapshot();
    return own != null ? own : copy();
  }

  private static final class Records implements Contents {
    private final Object[] records;
    private final int from;
    private final int length;
    private final RecordCodec codec;

    Records(Object[] records, int from, int length, RecordCodec codec) {
      this.records = records;
      this.from = from;
      this.length = length;
      this.codec = codec;
    }

    @Override
    public void copyTo(Object array) {
      ByteBuffer to = ByteBuffer.wrap((byte[]) array).order(ByteOrder.nativeOrder());
      for (int index = 0; index < length; index++) {
        Object record = records[from + index];
        if (record == null) {
          throw new IllegalArgumentException(
              "element " + (from + index) + " is null; fill the array, or mark it @Out");
        }
        codec.write(record, to, index * codec.size());
      }
    }

    @Override
    public void copyFrom(Object array) {
      prepareCopyFrom(array).run();
    }

    /** A record's constructor may refuse its values. */
    @Override
    public Runnable prepareCopyFrom(Object array) {
      ByteBuffer bytes = ByteBuffer.wrap((byte[]) array).order(ByteOrder.nativeOrder());
      Object[] read = new Object[length];
      for (int index = 0; index < length; index++) {
        read[index] = codec.read(bytes, index * codec.size());
      }
      return () -> System.arraycopy(read, 0, records, from, length);
    }

    @Override
    public boolean encodesLike(Contents other) {
      return other instanceof Records that && codec.sameLayout(that.codec);
    }

    @Override
    public boolean isReadOnly() {
      return false;
    }

    @Override
    public Object snapshot() {
      return Arrays.copyOfRange(records, from, from + length);
    }
  }
}
