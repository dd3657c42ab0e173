package io.kernelbind;

import io.kernelbind.Command.Kind;
import java.lang.ref.Reference;
import java.nio.Buffer;
import org.jspecify.annotations.Nullable;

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
  final Allocation allocation;
  final ArrayType<A> type;

  /** In bytes, from the start of the allocation. */
  final long offset;

  private final long length;
  private final @Nullable DeviceArray<A> parent;
  private volatile boolean disposed;

  DeviceArray(
      Allocation allocation,
      ArrayType<A> type,
      @Nullable DeviceArray<A> parent,
      long offset,
      long length) {
    this.allocation = allocation;
    this.type = type;
    this.parent = parent;
    this.offset = offset;
    this.length = length;
  }

  static Allocation allocate(Device device, ArrayType<?> type, long length, boolean onHost) {
    long bytes =
        Checks.product(Checks.atLeast(0, length, "the length"), type.stride(), "the array");
    return Allocation.of(
        device,
        describe(onHost, type, length),
        bytes,
        onHost,
        settings -> Native.allocate(device.index(), bytes, onHost, settings.way()));
  }

  /** The number of elements. */
  public final long length() {
    return length;
  }

  /** The device that it belongs to. */
  public final Device device() {
    return allocation.device;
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
    transfer(Kind.WRITE, at, type.region(values, from, length));
  }

  /** Sets every element from a buffer of that many, or from a native-order {@code ByteBuffer}. */
  public final void write(Buffer values) {
    transferAll(Kind.WRITE, type.region(values, false));
  }

  /** Sets as many elements as the buffer has, from index {@code at} on. */
  public final void write(long at, Buffer values) {
    transfer(Kind.WRITE, at, type.region(values, false));
  }

  /** Returns every element in a new array. */
  public final A read() {
    A values = type.newArray(length);
    read(values);
    return values;
  }

  /** Copies every element into an array of the same length. */
  public final void read(A into) {
    read(0, into, 0, requireAll(type.lengthOf(into)));
  }

  /** Copies {@code length} elements from index {@code at} on, into an array at {@code from}. */
  public final void read(long at, A into, int from, int length) {
    transfer(Kind.READ, at, type.region(into, from, length));
  }

  /** Copies every element into a buffer of that many, or into a native-order {@code ByteBuffer}. */
  public final void read(Buffer into) {
    transferAll(Kind.READ, type.region(into, true));
  }

  /** Fills the buffer with the elements from index {@code at} on. */
  public final void read(long at, Buffer into) {
    transfer(Kind.READ, at, type.region(into, true));
  }

  /**
   * Sets every element to a value of the element type, or to an {@code int} that it holds exactly.
   */
  public final void fill(Object value) {
    Region all = region();
    Command fill = command(Kind.FILL).slice(all).bytes(type.encode(value));
    allocation.submit("DeviceArray.fill", fill, new Slots(), null, all);
  }

  /**
   * Copies every element to an array of the same length on the same device. The two may overlap.
   */
  public final void copyTo(DeviceArray<A> target) {
    RecordCodec codec = type.codec();
    RecordCodec other = Checks.given(target, "the target").type.codec();
    if (target.length != length
        || target.type.type() != type.type()
        || (codec != null && other != null && !codec.sameLayout(other))) {
      throw new IllegalArgumentException(
          this
              + " cannot be copied to "
              + target
              + ": length and layout must agree; use slice to copy a part");
    }
    try {
      Region from = region();
      Region to = target.region();
      Command copy = command(Kind.COPY).slice(from).slice(to);
      allocation.submit("DeviceArray.copyTo", copy, new Slots(), from, to);
    } finally {
      Reference.reachabilityFence(target);
    }
  }

  /**
   * A view of {@code length} elements from index {@code from} on. It needs no disposal, and dies
   * with this array. To be a kernel's argument it must start at a multiple of {@link
   * Device#alignment} bytes.
   */
  public DeviceArray<A> slice(long from, long length) {
    return new DeviceArray<>(allocation, type, this, offsetOf(from, length), length);
  }

  /**
   * Releases the memory, as soon as no call in flight uses it. Any thread may call it, any number
   * of times. On a slice it ends only that view. Inside a batch it takes effect at the batch's end.
   */
  public final void dispose() {
    Batch.nowOrAtEnd(this::disposeNow);
  }

  /** The same as {@link #dispose}. */
  @Override
  public final void close() {
    dispose();
  }

  void disposeNow() {
    disposed = true;
    if (parent == null) {
      allocation.dispose();
    }
  }

  final Region region() {
    checkOpen();
    return Region.resident(allocation, offset, length * type.stride());
  }

  final void checkOpen() {
    for (DeviceArray<A> array = this; array != null; array = array.parent) {
      if (array.disposed) {
        throw new IllegalStateException("the " + array + " has been disposed");
      }
    }
  }

  final long offsetOf(long from, long count) {
    checkOpen();
    Checks.within(from, count, length, "the device array");
    return offset + from * type.stride();
  }

  private Command command(Kind kind) {
    return new Command(kind, allocation.settings, false);
  }

  private int requireAll(long count) {
    if (count != length) {
      throw new IllegalArgumentException(
          count + " elements do not match the " + this + "; give a position to move a part");
    }
    return (int) count;
  }

  private void transferAll(Kind kind, Region memory) {
    requireAll(memory.bytes / type.stride());
    transfer(kind, 0, memory);
  }

  private void transfer(Kind kind, long at, Region memory) {
    Region part =
        Region.resident(allocation, offsetOf(at, memory.bytes / type.stride()), memory.bytes);
    allocation.transfer(
        kind == Kind.READ ? "DeviceArray.read" : "DeviceArray.write", kind, part, memory);
  }

  private static String describe(boolean onHost, ArrayType<?> type, long length) {
    return (onHost ? "HostArray<" : "DeviceArray<")
        + type.type().getSimpleName()
        + "> of "
        + length
        + " elements";
  }

  @Override
  public final String toString() {
    return describe(allocation.onHost, type, length);
  }
}
