package io.kernelbind;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** One thread's open batch: the Java memory that it owns, and what waits for its end. */
final class Batch {
  private static final String WHERE = "Device.batch";

  /** An entry lasts only while its thread is inside {@link #run}. */
  private static final Map<Thread, Batch> OPEN = new ConcurrentHashMap<>();

  private final Device device;
  private final Slots slots = new Slots();
  private final IdentityHashMap<Object, List<Slots.Slot>> byBase = new IdentityHashMap<>();

  /** In checked mode, what each slot held when the batch took it. */
  private final List<Snapshot> snapshots = new ArrayList<>();

  /** The calls whose records wait for their steps, with when each was queued. */
  private final List<Queued> traced = new ArrayList<>();

  private final List<Runnable> disposals = new ArrayList<>();
  private long job;

  /** Once the device has failed, the batch stays failed even if that is caught. */
  private @Nullable KernelbindException failure;

  private record Snapshot(Slots.Slot slot, Object contents, Entry entry, int argument) {}

  private record Queued(Call call, long time) {}

  private Batch(Device device) {
    this.device = device;
  }

  static void run(Device device, Runnable calls) {
    if (current(device, WHERE) != null) {
      calls.run();
      return;
    }
    var batch = new Batch(device);
    OPEN.put(Thread.currentThread(), batch);
    device.load.incrementAndGet();
    try {
      calls.run();
      batch.finish();
    } finally {
      OPEN.remove(Thread.currentThread());
      device.load.decrementAndGet();
      batch.close();
    }
  }

  /** This thread's batch, which must be on {@code device}. */
  static @Nullable Batch current(Device device, String where) {
    Batch batch = current();
    if (batch != null && !batch.device.equals(device)) {
      throw new IllegalStateException(
          where
              + ": the device "
              + device
              + " cannot be used inside a batch on "
              + batch.device
              + "; end that first");
    }
    return batch;
  }

  private static @Nullable Batch current() {
    return OPEN.isEmpty() ? null : OPEN.get(Thread.currentThread());
  }

  static @Nullable Device currentDevice() {
    Batch batch = current();
    return batch == null ? null : batch.device;
  }

  static void refuse(String where, String what) {
    if (current() != null) {
      throw new IllegalStateException(where + ": " + what + " inside a batch; end the batch first");
    }
  }

  static void nowOrAtEnd(Runnable disposal) {
    Batch batch = current();
    if (batch == null) {
      disposal.run();
    } else {
      batch.disposals.add(disposal);
    }
  }

  /** What the next call's spans will be marked with. */
  int nextNumber() {
    return traced.size();
  }

  /** Queues a call. One that is refused leaves the batch as it was. */
  void add(Call call) {
    int size = slots.all().size();
    var unwritten = new ArrayList<Slots.Slot>();
    try {
      queue(call.entry.where(), call.seat(operand -> seat(call, operand, unwritten)));
    } catch (RuntimeException | Error e) {
      unwritten.forEach(slot -> slot.written = false);
      slots
          .all()
          .subList(size, slots.all().size())
          .forEach(slot -> neighbours(slot.region).remove(slot));
      snapshots.removeIf(snapshot -> snapshot.slot.index >= size);
      slots.truncate(size);
      throw e;
    }
    if (call.traced) {
      traced.add(new Queued(call, System.nanoTime()));
    } else {
      call.record(List.of());
    }
  }

  private Slots.Slot seat(Call call, Operand operand, List<Slots.Slot> unwritten) {
    Slots.Slot same = null;
    for (Slots.Slot slot : neighbours(operand.region)) {
      if (slot.region.isSameAs(operand.region)
          && !(slot.region.isReadOnly() && operand.access.writes())) {
        same = slot;
      } else if (slot.region.overlaps(operand.region)
          && (slot.written || operand.access.writes())) {
        throw new IllegalArgumentException(
            "it overlaps other memory that belongs to this batch, and one of them is written; pass"
                + " the same range each time, or end the batch first");
      }
    }
    if (same == null) {
      same = slots.add(operand.region, operand.access.reads());
      byBase.computeIfAbsent(operand.region.base, base -> new ArrayList<>(1)).add(same);
      if (call.session.settings.checked()) {
        snapshots.add(new Snapshot(same, operand.region.snapshot(), call.entry, operand.argument));
      }
    } else if (!same.written) {
      unwritten.add(same);
    }
    return same;
  }

  private List<Slots.Slot> neighbours(Region region) {
    return byBase.getOrDefault(region.base, List.of());
  }

  /** The slots to add memory to that an array's read or write uses at once. */
  Slots slotsBeside(Region memory, boolean written, String where) {
    for (Slots.Slot slot : neighbours(memory)) {
      if (slot.region.overlaps(memory) && (written || slot.written)) {
        throw new IllegalStateException(
            where
                + ": the Java memory belongs to this batch until it ends; use other memory, or end"
                + " the batch first");
      }
    }
    return slots;
  }

  void queue(String where, Command command) {
    checkSound();
    try {
      // Set inside, so that the job is never without an owner.
      long unused = Driver.call(where, device, () -> job = command.queue(job, slots));
    } catch (KernelbindException e) {
      failure = e;
      throw e;
    }
  }

  private void checkSound() {
    if (failure == null) {
      return;
    }
    String message =
        WHERE + ": the batch has failed, and writes no Java array. " + failure.getMessage();
    throw failure instanceof DeviceException cause
        ? new DeviceException(message, cause.status(), cause.isDeviceLost())
        : new KernelbindException(message, failure);
  }

  private void finish() {
    checkSound();
    checkOutputsOpen();
    for (Snapshot snapshot : snapshots) {
      if (!Objects.deepEquals(snapshot.contents, snapshot.slot.region.snapshot())) {
        throw new KernelbindException(
            snapshot.entry.about(
                snapshot.argument,
                "Java changed this memory while it belonged to a batch, where no kernel sees the"
                    + " change; write a DeviceArray instead"));
      }
    }
    if (job == 0) {
      return;
    }
    long[] spans =
        Driver.call(WHERE, null, () -> Spans.onOurClock(Native.finish(job, slots.objects())));
    job = 0;
    slots.deliver(0);
    var events =
        Spans.events(spans, traced.stream().map(queued -> queued.call.entry.signature()).toList());
    for (int number = 0; number < traced.size(); number++) {
      Queued queued = traced.get(number);
      queued.call.record(events.get(number), queued.time);
    }
  }

  /** Finding a closed arena on delivery would leave some outputs written and others not. */
  private void checkOutputsOpen() {
    try {
      for (Slots.Slot slot : slots.all()) {
        if (slot.written && slot.region.contents != null) {
          slot.region.contents.checkOpen();
        }
      }
    } catch (IllegalStateException e) {
      throw new IllegalStateException(
          WHERE + ": the arena of an output has been closed; keep it open until the batch ends", e);
    }
  }

  private void close() {
    try {
      if (job != 0) {
        Driver.run(WHERE, () -> Native.abandon(job));
      }
    } catch (OutOfMemoryError e) {
      Native.abandon(job);
    } finally {
      disposals.forEach(Runnable::run);
    }
  }
}
