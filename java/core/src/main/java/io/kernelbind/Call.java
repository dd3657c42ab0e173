package io.kernelbind;

import java.lang.ref.Reference;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One call of a kernel, from its checked arguments to its line in the profile. */
final class Call {
  final Session session;
  final Entry entry;
  final List<Operand> operands;

  /** Whether the native library reports its steps. */
  final boolean traced;

  private final Command command;
  private final boolean empty;
  private final Thread thread = Thread.currentThread();
  private final long start = System.nanoTime();
  private long bytesUp;
  private long bytesDown;

  private Call(
      Session session,
      Entry entry,
      Timing timing, @Nullable Batch batch,
      @Nullable Range range,
      @Nullable Object[] values,
      int first) {
    session.checkOpen(entry.where());
    if (range == null) {
      throw new IllegalArgumentException(entry.where() + ": the range is null");
    }
    this.session = session;
    this.entry = entry;
    this.empty = range.isEmpty();
    this.traced = session.timed || Telemetry.wantsEvents();
    this.command =
        Command.launch(
            session.settings, traced, session.executable.key, entry.kernel(), batch == null ? 0 : batch.nextNumber(), range);
    this.operands = Arguments.write(entry, session.device, timing, command, values, first);
    for (int index = 0; index < operands.size(); index++) {
      Batch.take(operands.get(index).region, operands.get(index).access.writes(), batch);
    }
  }

  /**
   * Calls with the values from {@code first} on. Returns the call's record, or null if it has been
   * queued in a batch.
   */
  static Profile.@Nullable Call run(
      Session session, Entry entry, @Nullable Range range, @Nullable Object[] values, int first) {
    Batch batch = Batch.current(session.device, entry.where());
    if (batch == null) {
      return new Call(session, entry, Timing.CALL, null, range, values, first).run();
    }
    var call = new Call(session, entry, Timing.BATCH, batch, range, values, first);
    if (call.empty) {
      call.record(List.of());
    } else {
      try {
        batch.add(call);
      } finally {
        Reference.reachabilityFence(call);
      }
    }
    return null;
  }

  static CompletableFuture<Void> start(
      Session session, Entry entry, @Nullable Range range, @Nullable Object[] values, int first) {
    Batch.refuse(entry.where(), "a background call cannot be made");
    var call = new Call(session, entry, Timing.BACKGROUND, null, range, values, first);
    if (call.empty) {
      call.record(List.of());
      return CompletableFuture.completedFuture(null);
    }
    return session.device.background.start(call);
  }

  private Profile.Call run() {
    if (empty) {
      return record(List.of());
    }
    var slots = new Slots();
    seat(operand -> slots.add(operand.region, operand.access.reads()));
    session.device.load.incrementAndGet();
    try {
      return finish(slots, Driver.call(entry.where(), session.device, () -> command.run(slots)));
    } finally {
      session.device.load.decrementAndGet();
      // Neither the session nor a device array may be reclaimed before the native call holds it.
      Reference.reachabilityFence(this);
    }
  }

  /** Gives an operand in Java memory its slot. */
  interface Seating {
    Slots.Slot seat(Operand operand);
  }

  /** Completes the command with its operands, and counts what will move for them. */
  Command seat(Seating seating) {
    command.add(operands.size());
    for (int index = 0; index < operands.size(); index++) {
      Operand operand = operands.get(index);
      if (operand.region.base instanceof Allocation allocation) {
        command.operand(operand, null, 0);
        boolean moves = allocation.onHost && !session.device.hasUnifiedMemory();
        count(operand, moves, moves);
        continue;
      }
      Slots.Slot slot;
      try {
        slot = seating.seat(operand);
      } catch (IllegalArgumentException e) {
        throw new IllegalArgumentException(
            entry.about(operand.argument, e.getMessage()), e.getCause());
      }
      command.operand(
          operand, slot, Identities.visit(slot.region, session.device, session.settings));
      count(operand, !slot.used, !slot.written);
      slot.used = true;
      slot.written |= operand.access.writes();
    }
    return command;
  }

  private void count(Operand operand, boolean goesUp, boolean comesDown) {
    Region region = operand.region;
    bytesUp += goesUp && operand.access.reads() ? region.bytes : 0;
    bytesDown += comesDown && operand.access.writes() ? region.bytes : 0;
    if (goesUp && operand.access.reads() && region.path == Region.Path.ARRAY) {
      Signature kernel = entry.signature();
      session.recorder.uploaded(
          kernel.name(),
          kernel.parameters().get(operand.argument).name(),
          region.base,
          region.bytes);
    }
  }

  /** For a call that is a job of its own, once that has ended well. */
  Profile.Call finish(Slots slots, long @Nullable [] spans) {
    slots.deliver(0);
    return record(
        spans == null ? List.of() : Spans.events(spans, List.of(entry.signature())).get(0));
  }

  Profile.Call record(List<Profile.Event> events) {
    return record(events, System.nanoTime());
  }

  Profile.Call record(List<Profile.Event> events, long end) {
    var record =
        new Profile.Call(entry.signature().name(), thread, start, end, bytesUp, bytesDown, events);
    session.recorder.add(record);
    return record;
  }
}
