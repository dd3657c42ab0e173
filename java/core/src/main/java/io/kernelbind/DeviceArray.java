package io.kernelbind;

import static io.kernelbind.internal.Checks.invalid;

import io.kernelbind.internal.Checks;
import io.kernelbind.internal.call.ArrayCommand;
import io.kernelbind.internal.call.Batches;
import io.kernelbind.internal.jni.Protocol;
import io.kernelbind.internal.memory.ArraySlice;
import io.kernelbind.internal.memory.ArrayType;
import io.kernelbind.internal.memory.RecordCodec;
import io.kernelbind.internal.memory.Region;
import java.nio.Buffer;

/**
 * Data that stays on a device between calls. It starts as zeros, belongs to its device rather than
 * to a binding, and must be disposed of.
 *
 * <p>Any thread may use it. A call that has returned, even a batched or background one, precedes
 * any later use. A buffer is taken from its position to its limit, and both stay as they are.
 *
 * @param <A> the matching Java array, of primitives or of records
 */
public sealed class DeviceArray<A> implements AutoCloseable permits HostArray {
  final ArraySlice<A> slice;
  private final Device device;
  private final ArrayType<A> type;

  DeviceArray(Device device, ArraySlice<A> slice) {
    this.device = device;
    this.slice = slice;
    this.type = slice.type;
  }

  /** The number of elements. */
  public final long length() {
    return slice.length;
  }

  /** The class of the matching Java array, such as {@code float[].class}. */
  public final Class<A> type() {
    return type.type();
  }

  /** The device that it belongs to. */
  public final Device device() {
    return device;
  }

  /** Sets every element from an array of the same length. */
  public final void write(A values) {
    write(0, values, 0, requireAll(type.lengthOf(values)));
  }

  /**
   * Sets {@code length} elements from index {@code at} on, to those of {@code values} at {@code
   * from}.
   */
  public final void write(long at, A values, int from, int length) {
    writeRegion(at, type.region(values, from, length));
  }

  /** Sets every element from a buffer of that many, or from a native-order {@code ByteBuffer}. */
  public final void write(Buffer values) {
    writeRegion(0, requireAll(type.region(values, false)));
  }

  /** Sets as many elements as the buffer has, from index {@code at} on. */
  public final void write(long at, Buffer values) {
    writeRegion(at, type.region(values, false));
  }

  /**
   * Sets as many elements as a {@code MemorySegment} or a Java array has, from index {@code at} on.
   * A segment is taken as raw bytes. The parameter cannot name its class, which JDK 17 lacks.
   */
  public final void write(long at, Object values) {
    writeRegion(at, type.regionOfAny(values, false));
  }

  /**
   * Sets a rectangle from an array that holds just that. This array counts as rows of {@code
   * width}.
   */
  public final void write(Rect part, long width, A values) {
    write(part, width, rowsOf(width), values);
  }

  /** The same for a box. This array counts as planes of {@code height} rows. */
  public final void write(Rect part, long width, long height, A values) {
    Region from = type.region(values, 0, type.lengthOf(values));
    command("DeviceArray.write").write(slice.region(), encode(part, width, height, from), from);
  }

  /**
   * Copies a rectangle into an array of just its size. This array counts as rows of {@code width}.
   */
  public final void read(Rect part, long width, A into) {
    read(part, width, rowsOf(width), into);
  }

  /** The same for a box. This array counts as planes of {@code height} rows. */
  public final void read(Rect part, long width, long height, A into) {
    Region to = type.region(into, 0, type.lengthOf(into));
    command("DeviceArray.read").read(slice.region(), encode(part, width, height, to), to);
  }

  /** Returns every element in a new array. */
  public final A read() {
    A values = type.newArray(length());
    read(values);
    return values;
  }

  /** Copies every element into an array of the same length. */
  public final void read(A into) {
    read(0, into, 0, requireAll(type.lengthOf(into)));
  }

  /** Copies {@code length} elements from index {@code at} on, into an array at {@code from}. */
  public final void read(long at, A into, int from, int length) {
    readRegion(at, type.region(into, from, length));
  }

  /** Copies every element into a buffer of that many, or into a native-order {@code ByteBuffer}. */
  public final void read(Buffer into) {
    readRegion(0, requireAll(type.region(into, true)));
  }

  /** Fills the buffer with the elements from index {@code at} on. */
  public final void read(long at, Buffer into) {
    readRegion(at, type.region(into, true));
  }

  /** Fills a {@code MemorySegment} or a Java array with the elements from index {@code at} on. */
  public final void read(long at, Object into) {
    readRegion(at, type.regionOfAny(into, true));
  }

  /**
   * Sets every element to a value of the element type, or to any number that it holds exactly,
   * signed or unsigned.
   */
  public final void fill(Object value) {
    command("DeviceArray.fill").fill(slice, value);
  }

  /**
   * Copies every element to an array of the same length on the same device. The two may overlap.
   */
  public final void copyTo(DeviceArray<A> target) {
    RecordCodec codec = type.codec();
    RecordCodec other = Checks.given(target, "the target").type.codec();
    if (target.length() != length()
        || target.type.type() != type.type()
        || (codec != null && other != null && !codec.sameLayout(other))) {
      throw invalid(
          "%s cannot be copied to %s: length and layout must agree; use slice to copy a part",
          this, target);
    }
    command("DeviceArray.copyTo").copy(slice.region(), target.slice.region());
  }

  /**
   * A view of {@code length} elements from index {@code from} on. It needs no disposal, and dies
   * with this array. A kernel works on a copy of it unless it starts at a multiple of {@link
   * Device#alignment} bytes.
   */
  public DeviceArray<A> slice(long from, long length) {
    return new DeviceArray<>(device, new ArraySlice<>(slice, from, length));
  }

  /**
   * The first elements, for a result whose length was not known in time. Unlike a slice, it stands
   * for this array: disposing of either releases all the memory, and until then none is released.
   *
   * @throws IllegalArgumentException for a slice or a host array
   */
  public final DeviceArray<A> truncate(long length) {
    return new DeviceArray<>(device, slice.truncated(length));
  }

  /**
   * Releases the memory, as soon as no call in flight uses it. Any thread may call it, any number
   * of times. On a slice it ends only that view. Inside a batch, the memory serves the batch's
   * later commands.
   */
  public final void dispose() {
    Batches.dispose(slice.allocation, slice::dispose);
  }

  /** The same as {@link #dispose}. */
  @Override
  public final void close() {
    dispose();
  }

  private void writeRegion(long at, Region from) {
    command("DeviceArray.write").write(slice.region(at, from.bytes / type.stride()), null, from);
  }

  private void readRegion(long at, Region into) {
    command("DeviceArray.read").read(slice.region(at, into.bytes / type.stride()), null, into);
  }

  private long rowsOf(long width) {
    return Math.max(1, length() / Checks.atLeast(1, width, "the width"));
  }

  private Protocol.Rect encode(Rect part, long width, long height, Region memory) {
    long plane =
        Checks.product(
            Checks.atLeast(1, width, "the width"),
            Checks.atLeast(1, height, "the height"),
            "a plane");
    if (length() % plane != 0) {
      throw invalid("the %s is no whole number of %sx%s elements", this, width, height);
    }
    long[] within = {width, height, length() / plane};
    return Checks.given(part, "the rectangle").encode(within, type.stride(), memory.bytes);
  }

  private ArrayCommand command(String where) {
    return new ArrayCommand(where, slice.allocation);
  }

  private Region requireAll(Region memory) {
    requireAll(memory.bytes / type.stride());
    return memory;
  }

  private int requireAll(long count) {
    if (count != length()) {
      throw invalid(
          "the %s is given %s; give a position to move a part",
          this, Checks.count(count, "element"));
    }
    return (int) count;
  }

  @Override
  public final String toString() {
    return slice.toString();
  }
}
