package io.kernelbind.internal.call;

import io.kernelbind.KernelbindException;
import io.kernelbind.internal.call.Command.Operand;
import io.kernelbind.internal.jni.CommandOptions;
import io.kernelbind.internal.jni.Protocol;
import io.kernelbind.internal.jni.Protocol.Call;
import io.kernelbind.internal.jni.Protocol.Memory;
import io.kernelbind.internal.jni.Protocol.Mode;
import io.kernelbind.internal.jni.Protocol.Place;
import io.kernelbind.internal.lifetime.DeviceContext;
import io.kernelbind.internal.lifetime.DeviceTask;
import io.kernelbind.internal.memory.Allocation;
import io.kernelbind.internal.memory.Identities;
import io.kernelbind.internal.memory.Region;
import io.kernelbind.internal.translation.Pool;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The one place from which commands are sent. It numbers the Java memory that they use, and keeps
 * that reachable. A plain call is a job of one command, and the subclasses are the other kinds.
 */
class Job extends DeviceTask {
  /** One region, of which the device has one copy. */
  static final class Slot {
    final int number;
    final Region region;

    /** What the native library reaches: the array itself, or a copy. */
    private final Object reached;

    boolean written;

    /** With {@code read}, a region that goes through a copy is copied now. */
    private Slot(int number, Region region, boolean read) {
      this.number = number;
      this.region = region;
      this.reached =
          switch (region.path) {
            case ARRAY -> region.base;
            case COPY -> read ? region.copy() : region.element.newArray(region.bytes);
            default -> region;
          };
    }

    /** Whether its results reach the user's memory only through {@link #prepareDelivery}. */
    boolean needsDelivery() {
      return written && region.path == Region.Path.COPY;
    }

    Runnable prepareDelivery() {
      return needsDelivery() ? region.prepareCopyFrom(reached) : () -> {};
    }
  }

  final Mode mode;
  final List<Slot> slots = new ArrayList<>(0);

  /** How many have been sent, and not refused. */
  long commands;

  Job(DeviceContext device, Mode mode) {
    super(device);
    this.mode = mode;
  }

  /** Carries out a command to its end. */
  static void run(DeviceContext device, Command command, @Nullable Meter meter) {
    var job = new Job(device, Mode.DIRECT);
    Ordering ordering = Ordering.of(command, job, meter);
    command.checkInputs();
    byte[] steps = job.submit(command, ordering, meter);
    command.checkItems();
    command.noteOutcome(null);
    job.deliverAll(command);
    if (meter != null) {
      meter.record(Timeline.of(steps));
    }
  }

  public final long ticket() {
    return ticket;
  }

  /** The slot that an earlier command has given this memory, if that serves a kernel too. */
  @Nullable Slot held(Region region) {
    return null;
  }

  /** Returns the reply's bytes. A command that throws has taken no slot. */
  final byte @Nullable [] submit(Command command, Ordering ordering, @Nullable Meter meter) {
    int before = slots.size();
    var operands = new ArrayList<Protocol.Operand>(command.operands().size());
    boolean sent = false;
    device.load.incrementAndGet();
    try {
      for (Operand operand : command.operands()) {
        operands.add(encode(command, operand, meter));
      }
      CommandOptions options = command.options();
      var encoded =
          new Protocol.Command(
              mode,
              new Protocol.Options(
                  options.transfer(), options.checked(), meter != null && meter.traced),
              device.claimant(),
              commands,
              ordering.jobs(),
              operands,
              command.action());
      sent = true;
      byte[] reply = run(command.where(), new Call.Submit(encoded));
      commands++;
      for (int index = 0; index < operands.size(); index++) {
        if (operands.get(index).memory() instanceof Memory.Caller caller) {
          Slot slot = slots.get((int) caller.slot());
          slot.written |= command.operands().get(index).writes();
        }
      }
      return reply;
    } catch (RuntimeException | Error e) {
      truncate(before);
      boolean isNotedLater = mode == Mode.BACKGROUND && e instanceof KernelbindException;
      if (sent && !isNotedLater && leavesRubbish(command)) {
        command.noteOutcome(e);
      }
      throw e;
    } finally {
      device.load.decrementAndGet();
      if (meter != null) {
        meter.waited += waited + key();
        waited = 0;
      }
      // Neither a binding nor a device array may be reclaimed before the native call holds it.
      Reference.reachabilityFence(command);
      Reference.reachabilityFence(meter);
    }
  }

  /**
   * Whether the latest call, which has failed, may have written part of its outputs. Checked mode
   * keeps the harm from them, but for earlier pieces. What is on a lost device throws in any case.
   */
  final boolean leavesRubbish(@Nullable Command command) {
    return failure == null
        || switch (failure) {
          case INVALID, DISPOSED, BUILD, SHORTAGE, LOST -> false;
          case CHECK ->
              command != null
                  && command.operands().stream()
                      .anyMatch(it -> it.share() != null && it.region().isInJava());
          case DRIVER, CANCELLED, INTERNAL -> true;
        };
  }

  private Protocol.Operand encode(Command command, Operand operand, @Nullable Meter meter) {
    Region region = operand.region();
    Allocation allocation = region.allocation();
    Slot earlier = command.callee() != null && region.isInJava() ? held(region) : null;
    Memory memory;
    if (region.isInJava()) {
      Slot slot = earlier != null ? earlier : add(command, operand);
      memory = new Memory.Caller(slot.number, placeOf(slot, command.options()));
    } else {
      memory =
          allocation == null
              ? new Memory.Scratch()
              : new Memory.Allocation(allocation.key, region.start);
    }
    if (meter != null) {
      meter.count(operand, earlier != null, earlier != null && earlier.written);
    }
    return new Protocol.Operand(
        memory,
        region.bytes,
        operand.access(),
        operand.argument(),
        operand.stride(),
        operand.constant(),
        operand.share(),
        operand.written());
  }

  private Slot add(Command command, Operand operand) {
    Slot slot;
    try {
      slot = new Slot(slots.size(), operand.region(), operand.reads());
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(command.about(operand, e.getMessage()), e.getCause());
    }
    if (slot.number == arrays.length) {
      arrays = Arrays.copyOf(arrays, 4 + 2 * slot.number);
    }
    arrays[slot.number] = slot.reached;
    slots.add(slot);
    return slot;
  }

  private Place placeOf(Slot slot, CommandOptions options) {
    Region region = slot.region;
    Protocol.Element element = region.element.encoded;
    return switch (region.path) {
      case ARRAY ->
          new Place.Managed(
              slot.number,
              element,
              region.start,
              region.isWholeArray(),
              Identities.visit(region, device, options),
              false);
      case COPY, INDIRECT ->
          new Place.Managed(slot.number, element, 0, true, 0, region.path == Region.Path.INDIRECT);
      default -> new Place.Native(region.start);
    };
  }

  /** Writes the user's memory from the copies that its results have come to, from a slot on. */
  final void deliver(int first) {
    for (int number = first; number < slots.size(); number++) {
      slots.get(number).prepareDelivery().run();
    }
  }

  /** The same for a job of one command, with the objects that it has written. */
  final void deliverAll(Command command) {
    deliver(0);
    Pool pool = command.writtenPool();
    if (pool != null) {
      pool.deliver();
    }
  }

  /** Gives up the slots from {@code size} on. */
  final void truncate(int size) {
    while (slots.size() > size) {
      arrays[slots.remove(slots.size() - 1).number] = null;
    }
  }
}
