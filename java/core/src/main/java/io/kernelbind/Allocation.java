package io.kernelbind;

import java.lang.ref.Reference;
import java.util.function.BiConsumer;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** The native memory behind an array with all its slices, or behind an image. */
final class Allocation {
  /** What even the smallest costs a driver, roughly. */
  private static final long LEAST_WEIGHT = 16 << 10;

  final Device device;
  final Settings settings;
  final long key;
  final long bytes;
  final boolean onHost;
  private final Resource resource;

  /** Of host memory, once it has had a view. */
  volatile long address;

  private Allocation(
      Device device, Settings settings, String what, long key, long bytes, boolean onHost) {
    this.device = device;
    this.settings = settings;
    this.key = key;
    this.bytes = bytes;
    this.onHost = onHost;
    this.resource = Resource.open(this, what, Math.max(bytes, LEAST_WEIGHT), freeing(device, key));
  }

  /** {@code make} allocates natively, and returns the key. */
  static Allocation of(
      Device device, String what, long bytes, boolean onHost, ToLongFunction<Settings> make) {
    Settings settings = Settings.current();
    Resource.makeRoom(device);
    long[] key = {0};
    try {
      long unused = Driver.call(what, device, () -> key[0] = make.applyAsLong(settings));
      return new Allocation(device, settings, what, key[0], bytes, onHost);
    } catch (OutOfMemoryError e) {
      Native.free(device.index(), key[0]);
      throw e;
    }
  }

  private static Runnable freeing(Device device, long key) {
    return () -> Driver.run("dispose", () -> Native.free(device.index(), key));
  }

  boolean isDisposed() {
    return resource.isDisposed();
  }

  void dispose() {
    try {
      resource.dispose();
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  /** Moves Java memory to or from a region of this allocation. */
  void transfer(String where, Command.Kind kind, Region resident, Region memory) {
    boolean down = kind == Command.Kind.READ;
    if (down && memory.isReadOnly()) {
      throw new IllegalArgumentException(where + ": the buffer is read-only");
    }
    if (memory.overlaps(resident)) {
      throw new IllegalArgumentException(
          where + ": the buffer is a view of the same memory; use copyTo between slices");
    }
    long start = System.nanoTime();
    Batch batch = Batch.current(device, where);
    Batch.clear(memory, down, where);
if (!down) { memory.forEachInnerArray(Arguments::copiedNow); }
    Slots slots = batch == null ? new Slots() : batch.slots();
    int first = slots.all().size();
    try {
      Slots.Slot slot = slots.add(memory, !down);
      slot.written = down;
      long identity = Identities.visit(memory, device, settings);
      Command command = new Command(kind, settings, false).slice(resident).region(slot, identity);
      submit(where, command, slots, down ? resident : null, down ? null : resident);
      slots.deliver(first);
    } finally {
      slots.truncate(first);
    }
    var step = down ? Profile.Event.Kind.DOWNLOAD : Profile.Event.Kind.UPLOAD;
    Telemetry.transferred(device, step, memory.bytes, start, System.nanoTime());
  }

  /** Carries out a command that reads one resident, writes one, or both. */
  void submit(
      String where, Command command, Slots slots, @Nullable Region read, @Nullable Region written) {
    Batch batch = Batch.current(device, where);
    each(read, written, (region, writes) -> Batch.clear(region, writes, where));
    try {
      if (batch != null) {
        batch.queue(where, command);
        each(read, written, batch::used);
      } else {
        long[] unused = Driver.call(where, device, () -> command.run(slots));
      }
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  private static void each(
      @Nullable Region read, @Nullable Region written, BiConsumer<Region, Boolean> step) {
    if (read != null) {
      step.accept(read, false);
    }
    if (written != null) {
      step.accept(written, true);
    }
  }
}
