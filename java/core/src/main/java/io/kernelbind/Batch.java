package io.kernelbind;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** One thread's open batch: the Java memory that it owns, and what waits for its end. */
final class Batch {
  private static final String WHERE = "Device.batch";
  private static final String OVERLAP =
      "it overlaps other memory that belongs to this batch, and one of them is written; pass the"
          + " same range in the same way each time, or end the batch first";

  /** An entry lasts only while its thread is inside {@link #run}. */
  private static final Map<Thread, Batch> OPEN = new ConcurrentHashMap<>();

  private final Device device;

  /** The batch that was open on this thread when a task or a method with a result opened this. */
  private final @Nullable Batch outer;

  /** How many methods with a result the thread is inside. Their calls cannot wait for the end. */
  private int suspensions;

  private int commands;
  private final Slots slots = new Slots();
  private final Claims claims = new Claims();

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

  private Batch(Device device, @Nullable Batch outer) {
    this.device = device;
    this.outer = outer;
  }

  /** Marks on the stack where a batch's own code begins. */
  private static final class Body {
    static void run(Runnable calls) {
      calls.run();
    }
  }

  static void run(Device device, Runnable calls) {
    Batch open = current(device, WHERE);
    if (open != null) {
      open.runNested(calls);
      return;
    }
    var batch = new Batch(device, innermost());
    OPEN.put(Thread.currentThread(), batch);
    device.load.incrementAndGet();
    try {
      Body.run(calls);
      batch.finish();
    } finally {
      if (batch.outer == null) {
        OPEN.remove(Thread.currentThread());
      } else {
        OPEN.put(Thread.currentThread(), batch.outer);
      }
      device.load.decrementAndGet();
      batch.close();
    }
  }

  /** What a nested batch has queued cannot be taken back, so its failure is the outer one's too. */
  private void runNested(Runnable calls) {
    int before = commands;
    try {
      calls.run();
    } catch (Throwable e) {
      if (failure == null && commands != before) {
        failure = new KernelbindException("A nested batch threw " + e + " after it had queued work", e);
      }
      throw e;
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
    Batch batch = innermost();
    return batch == null || batch.suspensions > 0 || BorrowedThread.isInsideTaskSince(Body.class)
        ? null
        : batch;
  }

  private static @Nullable Batch innermost() {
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

  /** Takes this thread out of its batch, if it has one, until the result is run. */
  static Runnable suspend() {
    Batch batch = innermost();
    if (batch == null) {
      return () -> {};
    }
    batch.suspensions++;
    return () -> batch.suspensions--;
  }

  /** Waits for the background calls that own the memory, and takes it from suspended batches. */
  static void take(Region region, boolean written, @Nullable Batch own) {
    Background.awaitOwners(region);
    for (Batch batch = own == null ? innermost() : own.outer; batch != null; batch = batch.outer) {
      batch.giveUp(region, written);
    }
  }

  private void giveUp(Region region, boolean written) {
    if (!claims.conflict(region, written, null)) {
      return;
    }
    checkSound();
    // A slot that does not exist only waits for the queue, which a view of a host array needs.
    Driver.run(WHERE, () -> Native.deliverEarly(job, slots.all().size(), slots.objects()));
    for (Slots.Slot slot : claims.conflicting(region, written)) {
      Driver.run(WHERE, () -> Native.deliverEarly(job, slot.index, slots.objects()));
      slot.deliver();
      slot.written = false;
      claims.remove(slot);
      snapshots.removeIf(snapshot -> snapshot.slot == slot);
    }
  }

  /**
   * Waits until memory may be used at once, or refuses it if this thread's batch stands in the way.
   */
  static void clear(Region region, boolean written, String where) {
    Batch batch = current();
    take(region, written, batch);
    if (batch != null && batch.claims.conflict(region, written, null)) {
      throw new IllegalStateException(
          where
              + ": the Java memory belongs to this batch until it ends; use other memory, or end"
              + " the batch first");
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
    for (Operand operand : call.operands) {
      if (operand.region.path == Region.Path.RESIDENT
          && claims.conflict(operand.region, operand.access.writes(), null)) {
        throw new IllegalArgumentException(call.entry.about(operand.argument, OVERLAP));
      }
    }
    int size = slots.all().size();
    var unwritten = new ArrayList<Slots.Slot>();
    try {
      queue(call.entry.where(), call.seat(operand -> seat(call, operand, unwritten)));
    } catch (RuntimeException | Error e) {
      unwritten.forEach(slot -> slot.written = false);
      slots.all().subList(size, slots.all().size()).forEach(claims::remove);
      snapshots.removeIf(snapshot -> snapshot.slot.index >= size);
      slots.truncate(size);
      throw e;
    }
    call.operands.forEach(operand -> claims.addResident(operand.region, operand.access.writes()));
    if (call.traced) {
      traced.add(new Queued(call, System.nanoTime()));
    } else {
      call.record(List.of());
    }
  }

  private Slots.Slot seat(Call call, Operand operand, List<Slots.Slot> unwritten) {
    Slots.Slot same = claims.same(operand.region, operand.access.writes());
    if (claims.conflict(operand.region, operand.access.writes(), same)) {
      throw new IllegalArgumentException(OVERLAP);
    }
    if (same == null) {
      same = slots.add(operand.region, operand.access.reads());
      claims.add(same);
      if (call.session.settings.checked()) {
        snapshots.add(new Snapshot(same, operand.region.snapshot(), call.entry, operand.argument));
      }
    } else if (!same.written) {
      unwritten.add(same);
    }
    return same;
  }

  /** The slots to add memory to that an array's read or write uses at once. */
  Slots slots() {
    return slots;
  }

  /** Notes that a command other than a call has used a device array or image. */
  void used(Region resident, boolean written) {
    claims.addResident(resident, written);
  }

  void queue(String where, Command command) {
    checkSound();
    try {
      // Set inside, so that the job is never without an owner.
      long unused = Driver.call(where, device, () -> job = command.queue(job, slots));
commands++;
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
      Region region = snapshot.slot.region;
      if (region.isOpen() && !Objects.deepEquals(snapshot.contents, region.snapshot())) {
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
    List<Runnable> deliveries =
        slots.prepareDelivery(
            slot -> Driver.run(WHERE, () -> Native.deliverEarly(job, slot, slots.objects())));
    long[] spans =
        Driver.call(WHERE, null, () -> Spans.onOurClock(Native.finish(job, slots.objects())));
    job = 0;
    deliveries.forEach(Runnable::run);
    var events =
        Spans.events(spans, traced.stream().map(queued -> queued.call.entry.signature()).toList());
    for (int number = 0; number < traced.size(); number++) {
      Queued queued = traced.get(number);
      queued.call.record(events.get(number), queued.time);
    }
  }

  /** Finding a closed arena on delivery would leave some outputs written and others not. */
  private void checkOutputsOpen() {
    if (slots.all().stream().anyMatch(slot -> slot.written && !slot.region.isOpen())) {
      throw new IllegalStateException(
          WHERE + ": the arena of an output has been closed; keep it open until the batch ends");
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
