package io.kernelbind.internal.memory;

import io.kernelbind.internal.jni.Native;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A stretch of memory that a command is given, and how the native library reaches it. Two regions
 * are equal if one copy on the device can stand for both.
 */
public final class Region implements Native.Movable {
  /** The base of all memory outside the Java heap. */
  static final Object OFF_HEAP = new Object();

  /** How the native library reaches a region. */
  public enum Path {
    /** The base is a primitive array. */
    ARRAY,
    /** The start is an address that stays valid while the contents are reachable. */
    ADDRESS,
    /** Only Java can reach it, so it goes through a temporary array. */
    COPY,
    /** Only Java can reach it, and copies each window that the native library asks for. */
    INDIRECT,
    /** It is part of an {@link Allocation}. */
    DEVICE,
    /** It lies on the device, for one launch. */
    SCRATCH
  }

  /** Copies a region to and from an array of its element type and length. */
  interface Contents {
    void copyTo(Object array);

    /** Does now whatever could refuse the array's values. The result does the writing. */
    Runnable prepareCopyFrom(Object array);

    /** As {@link Native.Movable#move}, for the contents of an indirect region. */
    default void move(long offset, ByteBuffer window, @Nullable ByteBuffer before, boolean inward) {
      throw new UnsupportedOperationException();
    }

    default boolean isReadOnly() {
      return false;
    }

    /** Whether the same memory makes the same bytes through both. */
    default boolean encodesLike(Contents other) {
      return true;
    }

    /** False once the memory's arena has been closed. */
    default boolean isOpen() {
      return true;
    }
  }

  public final Path path;

  /** What the start counts from. */
  public final Object base;

  public final long start;
  public final long bytes;
  public final Element element;

  /** Null for device memory, and for an array that needs no more than its base. */
  private final @Nullable Contents contents;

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
  public static Region of(Object array) {
    return of(array, 0, Array.getLength(array));
  }

  /** What overlaps any use of an array, whatever its elements are, or of an object's fields. */
  public static Region ofAny(Object object) {
    if (object instanceof Object[]) {
      return new Region(Path.COPY, object, 0, Long.MAX_VALUE, Element.BYTE, null);
    }
    return object.getClass().isArray()
        ? of(object)
        : new Region(Path.ARRAY, object, 0, 1, Element.BYTE, null);
  }

  /** A whole primitive array, where its type is known. */
  public static Region of(Object array, Element element) {
    return new Region(
        Path.ARRAY, array, 0, (long) Array.getLength(array) * element.bytes, element, null);
  }

  public static Region of(Object array, long from, long length) {
    Element element = Objects.requireNonNull(Element.ofArray(array.getClass()));
    return new Region(
        Path.ARRAY, array, from * element.bytes, length * element.bytes, element, null);
  }

  /** Part of a primitive array, as a buffer or a segment in native order sees it. */
  static Region ofView(Object array, long start, long bytes, Element element, Contents view) {
    Element own = Objects.requireNonNull(Element.ofArray(array.getClass()));
    return (start | bytes) % own.bytes == 0
        ? new Region(Path.ARRAY, array, start, bytes, own, view)
        : new Region(Path.COPY, array, start, bytes, element, view);
  }

  public static Region scratch(long bytes) {
    return new Region(Path.SCRATCH, new byte[0], 0, bytes, Element.BYTE, null);
  }

  public static Region onDevice(Allocation allocation, long start, long bytes) {
    return new Region(Path.DEVICE, allocation, start, bytes, Element.BYTE, null);
  }

  @Override
  public void move(long offset, ByteBuffer window, @Nullable ByteBuffer before, boolean inward) {
    Objects.requireNonNull(contents).move(offset, window, before, inward);
  }

  /**
   * Its size in elements of {@code stride} bytes: one number, or for rows one for each dimension.
   */
  public long[] shape(long stride) {
    return contents instanceof Rows rows ? rows.shape(stride) : new long[] {bytes / stride};
  }

  public boolean isInJava() {
    return path != Path.DEVICE && path != Path.SCRATCH;
  }

  /** Whether the native library can write some of its elements, and leave the others alone. */
  public boolean takesChanges() {
    return path == Path.ARRAY
        || path == Path.ADDRESS
        || (path == Path.INDIRECT && contents instanceof Rows);
  }

  public boolean isOnDevice() {
    return path == Path.DEVICE;
  }

  /** Null unless it is on the device. */
  public @Nullable Allocation allocation() {
    return base instanceof Allocation allocation ? allocation : null;
  }

  public boolean isReadOnly() {
    return contents != null && contents.isReadOnly();
  }

  public boolean isOpen() {
    return contents == null || contents.isOpen();
  }

  public boolean isWholeArray() {
    return path == Path.ARRAY && bytes == (long) Array.getLength(base) * element.bytes;
  }

  /** Whether it lies in an array that this JDK does not show, so that its overlaps are unknown. */
  public boolean isHidden() {
    return path == Path.COPY && bytes > 0 && base != OFF_HEAP && !base.getClass().isArray();
  }

  /**
   * The memory that its user has to take turns on. For device memory that is the whole allocation,
   * and for a host array also the addresses at which Java's views reach it.
   */
  public List<Region> extents() {
    if (!(base instanceof Allocation allocation)) {
      return contents instanceof Rows rows ? rows.regions : List.of(this);
    }
    Region whole = onDevice(allocation, 0, allocation.bytes);
    return allocation.isOnHost() ? List.of(whole, byAddress()) : List.of(whole);
  }

  private Region byAddress() {
    return base instanceof Allocation allocation && allocation.isOnHost()
        ? new Region(path, OFF_HEAP, allocation.address + start, bytes, element, null)
        : this;
  }

  public boolean overlaps(Region other) {
    if (contents instanceof Rows rows) {
      return other.extents().stream().anyMatch(rows::overlaps);
    }
    if (other.contents instanceof Rows rows) {
      return rows.overlaps(this);
    }
    Region a = byAddress();
    Region b = other.byAddress();
    return a.base == b.base
        && Math.max(a.start, b.start) < Math.min(a.start + bytes, b.start + b.bytes);
  }

  /** The contents as they are now, in an array of their own. */
  public Object copy() {
    Object copy = element.newArray(bytes);
    if (contents != null && path != Path.ARRAY) {
      contents.copyTo(copy);
    } else {
      System.arraycopy(base, (int) (start / element.bytes), copy, 0, Array.getLength(copy));
    }
    return copy;
  }

  /** The reverse of {@link #copy}, in two steps of which only this first one can fail. */
  public Runnable prepareCopyFrom(Object array) {
    return Objects.requireNonNull(contents).prepareCopyFrom(array);
  }

  /** Something that is deeply equal to a later snapshot unless the contents have changed. */
  public Object snapshot() {
    if (contents instanceof Rows rows) {
      return rows.regions.stream().map(Region::snapshot).toArray();
    }
    return contents instanceof RecordArray records ? records.snapshot() : copy();
  }

  /** Visits the arrays inside records, which are read when the records are encoded. */
  public void forEachInnerArray(Consumer<Region> action) {
    if (contents instanceof RecordArray records) {
      records.forEachInnerArray(action);
    } else if (contents instanceof Rows rows) {
      rows.regions.forEach(row -> row.forEachInnerArray(action));
    }
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Region that
        && base == that.base
        && start == that.start
        && bytes == that.bytes
        && path == that.path
        && ((path != Path.COPY && path != Path.INDIRECT)
            || (element == that.element
                && (contents == null
                    || that.contents == null
                    || contents.encodesLike(that.contents))));
  }

  @Override
  public int hashCode() {
    return 31 * (31 * System.identityHashCode(base) + Long.hashCode(start)) + Long.hashCode(bytes);
  }
}
