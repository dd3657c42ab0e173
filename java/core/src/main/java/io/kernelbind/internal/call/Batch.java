package io.kernelbind.internal.call;

import io.kernelbind.DeviceException;
import io.kernelbind.KernelbindException;
import io.kernelbind.internal.call.Command.Operand;
import io.kernelbind.internal.jni.Native;
import io.kernelbind.internal.jni.Protocol.Call;
import io.kernelbind.internal.jni.Protocol.Mode;
import io.kernelbind.internal.lifetime.DeviceContext;
import io.kernelbind.internal.memory.Allocation;
import io.kernelbind.internal.memory.Region;
import io.kernelbind.internal.translation.Pool;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One job with many commands: the Java memory that it holds, and what waits for its end. */
public final class Batch extends Job implements Footprint.Owner {
  static final String WHERE = "Device.batch";

  /** It waits for the device rather than keep more than this of what has been disposed of. */
  private static final long MOST_DISPOSED = 16 << 20;

  /** Each counts for so much at least, or many small ones would outnumber what the pool keeps. */
  private static final long LEAST_DISPOSED = MOST_DISPOSED / 64;

  private static final int NO_SLOT = Integer.MAX_VALUE;

  /** Of bindings, which last until its end. */
  final List<Runnable> disposals = new ArrayList<>();

  final BatchItems items = new BatchItems();

  final Footprint footprint = new Footprint(this);
  private final Thread thread = Thread.currentThread();
  private final Map<Region, Slot> held = new HashMap<>();

  /** The device memory that it writes. */
  private final Set<Region> outputs = new HashSet<>();

  /** In checked mode, what each region contained when the batch took it. */
  private final Map<Region, Original> originals = new LinkedHashMap<>();

  private final BatchRecords records = new BatchRecords();

  /** The bytes that have been disposed of since it last waited, and that its commands keep. */
  private long disposed;

  /** Whether the native library may have a job for it. */
  private boolean open;

  /** Once the device has failed, the batch stays failed even if that is caught. */
  private @Nullable KernelbindException fault;

  private record Original(Region region, Object contents, Command command, Operand operand) {}

  Batch(DeviceContext device) {
    super(device, Mode.BATCH);
  }

  /** What a nested batch has queued cannot be taken back, so its failure is the outer one's too. */
  void runNested(Runnable calls) {
    long before = commands;
    try {
      calls.run();
    } catch (Throwable e) {
      if (fault == null && commands != before) {
        fault =
            new KernelbindException("A nested batch threw " + e + " after it had queued work", e);
      }
      throw e;
    }
  }

  /** Queues a call. One that is refused leaves the batch as it was. */
  void launch(Command command, Meter meter, @Nullable Region result) {
    long number = commands;
    int first = slots.size();
    int next = first;
    queue(command, meter);
    for (Operand operand : command.operands()) {
      Region region = operand.region();
      if (region.isInJava()) {
        Slot slot = held(region);
        if (slot == null) {
          slot = slots.get(next++);
          held.put(region, slot);
          if (command.options().checked() && operand.written() == null) {
            originals.put(region, new Original(region, region.snapshot(), command, operand));
          }
        }
        if (operand.writes()) {
          records.writes(number, slot.number);
        }
        footprint.add(region, operand.writes());
      }
    }
    records.queued(number, meter);
    if (records.areMany()) {
      deliverEarly(NO_SLOT);
    }
    Pool pool = command.writtenPool();
    if (pool != null) {
      // The next call copies those objects anew.
      handOver(pool.region());
      pool.deliver();
    }
    if (result != null) {
      handOver(result);
    }
    // Nothing else can name what has been handed over, so those slots are free again.
    while (slots.size() > first && !held.containsKey(slots.get(slots.size() - 1).region)) {
      truncate(slots.size() - 1);
    }
  }

  /** Queues any other command, which has done with its Java memory when this returns. */
  void transfer(Command command) {
    if (command.operands().stream().anyMatch(it -> it.writes() && it.region().isInJava())) {
      checkItems();
    }
    int before = slots.size();
    try {
      queue(command, null);
      deliver(before);
    } finally {
      truncate(before);
    }
  }

  private void queue(Command command, @Nullable Meter meter) {
    Ordering ordering = Ordering.of(command, this, meter);
    checkSound();
    command.checkInputs();
    byte[] unused = noting(() -> submit(command, ordering, meter));
    command.noteOutcome(null);
    for (Operand operand : command.operands()) {
      if (operand.region().isOnDevice()) {
        footprint.add(operand.region(), operand.writes());
        if (operand.writes()) {
          outputs.add(operand.region());
        }
      }
    }
  }

  /** The device does not say which command has failed, so all that any has written is in doubt. */
  private byte @Nullable [] noting(Supplier<byte @Nullable []> call) {
    try {
      open = true;
      return call.get();
    } catch (KernelbindException e) {
      fail(e, leavesRubbish(null));
      throw e;
    }
  }

  private void fail(KernelbindException cause, boolean leavesRubbish) {
    fault = fault != null ? fault : cause;
    for (Region region : leavesRubbish ? outputs : Set.<Region>of()) {
      Objects.requireNonNull(region.allocation()).damage.spoil(region.start, region.bytes, cause);
    }
  }

  /** Waits for its kernels in Java that can fail, and throws what an item has thrown. */
  private void checkItems() {
    if (fault != null || !held.containsKey(items.region)) {
      return;
    }
    takeBack(items.region);
    try {
      items.check();
    } catch (Throwable thrown) {
      fail(new KernelbindException("A kernel threw " + thrown, thrown), true);
      throw thrown;
    }
  }

  /** The addresses of an arena that has been closed may be other memory's by now. */
  @Override
  @Nullable Slot held(Region region) {
    Slot slot = held.get(region);
    return slot != null && slot.region.isOpen() ? slot : null;
  }

  /** For an allocation that its thread has disposed of. */
  void noteDisposal(Allocation allocation) {
    Region all = Region.onDevice(allocation, 0, allocation.bytes);
    outputs.remove(all);
    if (footprint.has(all)) {
      disposed += Math.max(LEAST_DISPOSED, allocation.bytes);
      // Java may still have views of a host array.
      if (!allocation.isOnHost()) {
        footprint.remove(all);
      }
      if (disposed > MOST_DISPOSED) {
        settle();
      }
    }
  }

  /** Lets go of what has been disposed of. A failure shows at its next use. */
  void settle() {
    if (disposed > 0 && fault == null) {
      try {
        deliverEarly(NO_SLOT);
      } catch (KernelbindException e) {
        fault = e;
      }
    }
  }

  @Override
  public boolean canBeFollowedIn(Mode mode) {
    return true;
  }

  /** Serves code on the batch's own thread that is no part of it. No other thread waits for it. */
  @Override
  public void handOver(Region region) {
    if (Thread.currentThread() != thread || !region.isOpen()) {
      return;
    }
    checkSound();
    checkItems();
    takeBack(region);
  }

  private void takeBack(Region region) {
    Slot slot = held.remove(region);
    // A host array has no slot. The view that wants it needs only the wait.
    deliverEarly(slot == null ? NO_SLOT : slot.number);
    if (slot != null) {
      slot.prepareDelivery().run();
      slot.written = false;
      footprint.remove(region);
      originals.remove(region);
    }
  }

  private void deliverEarly(int slot) {
    records.add(Timeline.of(noting(() -> run(WHERE, new Call.Deliver(slot)))));
    disposed = 0;
  }

  private void checkSound() {
    if (fault == null) {
      return;
    }
    String message =
        WHERE + ": the batch has failed, and writes no Java array. " + fault.getMessage();
    throw fault instanceof DeviceException cause
        ? new DeviceException(message, cause.status(), cause.isDeviceLost(), cause.isOutOfMemory())
        : new KernelbindException(message, fault);
  }

  /** Does all that can fail before it writes any Java memory. */
  void finish() {
    checkSound();
    checkItems();
    if (slots.stream().anyMatch(slot -> slot.written && !slot.region.isOpen())) {
      throw new IllegalStateException(
          WHERE + ": the arena of an output has been closed; keep it open until the batch ends");
    }
    originals.values().forEach(Batch::checkUnchanged);
    if (commands == 0) {
      return;
    }
    var deliveries = new ArrayList<Runnable>();
    for (Slot slot : slots) {
      if (slot.needsDelivery()) {
        deliverEarly(slot.number);
        deliveries.add(slot.prepareDelivery());
      }
    }
    records.add(Timeline.of(noting(() -> run(WHERE, new Call.Finish()))));
    open = false;
    deliveries.forEach(Runnable::run);
    records.finish();
  }

  private static void checkUnchanged(Original original) {
    Region region = original.region;
    if (region.isOpen() && !Objects.deepEquals(original.contents, region.snapshot())) {
      String fault =
          "Java changed this memory while it belonged to a batch, where no kernel sees the change;"
              + " write a DeviceArray instead";
      throw new KernelbindException(original.command.about(original.operand, fault));
    }
  }

  private void spoilIfItemsFailed() {
    try {
      checkItems();
    } catch (Throwable thrown) {
      // What it has written says so, and the batch is already ending with another exception.
    }
  }

  void close() {
    try {
      if (open) {
        spoilIfItemsFailed();
        byte[] unused = noting(() -> run(WHERE, new Call.Abandon()));
      }
    } catch (KernelbindException | OutOfMemoryError e) {
      // The batch is already ending with another exception.
      Native.abandon(device.id, ticket);
    } finally {
      footprint.clear();
      disposals.forEach(Runnable::run);
    }
  }
}
