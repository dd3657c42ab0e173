package io.kernelbind.internal.call;

import static io.kernelbind.internal.Checks.invalid;

import io.kernelbind.internal.VirtualThreads;
import io.kernelbind.internal.jni.Bridge;
import io.kernelbind.internal.jni.Native;
import io.kernelbind.internal.jni.Protocol;
import io.kernelbind.internal.jni.Protocol.Access;
import io.kernelbind.internal.jni.Protocol.Action;
import io.kernelbind.internal.jni.Protocol.Argument;
import io.kernelbind.internal.jni.Protocol.MemoryRef;
import io.kernelbind.internal.jni.Protocol.OperandRef;
import io.kernelbind.internal.lifetime.DeviceContext;
import io.kernelbind.internal.memory.Allocation;
import io.kernelbind.internal.memory.CallMode;
import io.kernelbind.internal.memory.Region;
import io.kernelbind.internal.telemetry.CallRecord;
import io.kernelbind.internal.telemetry.Telemetry;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One call of a kernel. Handlers add its arguments in order, and it then becomes a command. */
public final class Launch {
  private static final String OVERLAPS_BATCH =
      "it overlaps other memory that belongs to this batch, and one of them is written; pass the"
          + " same range in the same way each time, or end the batch first";

  public final DeviceContext device;
  public final CallMode mode;

  final Session session;
  final Callee callee;
  final List<Operand> operands = new ArrayList<>(4);

  /** Whether the native library reports its steps. */
  final boolean traced;

  private final Protocol.Range range;
  private final List<Argument> arguments = new ArrayList<>();
  private final Ordering ordering;
  private final Thread thread = Thread.currentThread();
  private final long start = System.nanoTime();
  private long bytesUp;
  private long bytesDown;
  private long waited;

  /** Stands for one binding's calls of one kernel. */
  private record Calls(long binding, int kernel) {}

  /** {@code batch} is that of the batch which the call is to join, if any. */
  public Launch(
      Session session,
      Callee callee,
      Protocol.Range range,
      CallMode mode,
      @Nullable Footprint batch) {
    this.device = session.device;
    this.mode = mode;
    this.session = session;
    this.callee = callee;
    this.range = range;
    this.traced = session.timed || Telemetry.wantsEvents();
    this.ordering = new Ordering(batch);
  }

  /** Adds an argument that names no memory. */
  public void add(Argument argument) {
    arguments.add(argument);
  }

  /** To be called before an array's elements are copied into an argument. */
  public void beforeCopying(Region array) {
    ordering.copyNow(array);
  }

  /** Adds an argument that names memory, with the size of its elements. */
  public void addMemory(Region region, Access access, long stride) {
    var added = new Operand(region, access, arguments.size(), stride);
    if (added.reads()) {
      region.forEachInnerArray(ordering::copyNow);
    }
    int same = -1;
    for (int index = 0; index < operands.size(); index++) {
      Operand other = operands.get(index);
      if (other.region().equals(region)) {
        same = index;
      } else if (other.region().overlaps(region) && (added.writes() || other.writes())) {
        throw invalid(
            "it overlaps part of '%s', or is laid out differently, and one of them is written; pass"
                + " the same memory twice with offsets, or separate memory",
            callee.parameterName(other.argument()));
      }
    }
    if (same < 0) {
      operands.add(added);
    } else {
      operands.set(same, operands.get(same).and(added));
    }
    add(new Argument.Memory(same < 0 ? operands.size() - 1 : same));
  }

  /** The name of an earlier argument that shares the region, where either of the two writes. */
  public @Nullable String conflictOn(Region region, boolean written) {
    return operands.stream()
        .filter(other -> other.region().overlaps(region) && (written || other.writes()))
        .findFirst()
        .map(other -> callee.parameterName(other.argument()))
        .orElse(null);
  }

  /** Takes the call's turn on its memory. Returns false if its range leaves nothing to run. */
  boolean awaitMemory() {
    long since = Footprint.noneExists() ? 0 : System.nanoTime();
    for (Operand operand : operands) {
      for (Region held : ordering.use(operand.region(), operand.writes())) {
        // The batch's copy of the very same memory serves this call too.
        if (!held.equals(operand.region()) || (operand.writes() && held.isReadOnly())) {
          throw new IllegalArgumentException(callee.about(operand.argument(), OVERLAPS_BATCH));
        }
      }
    }
    if (ordering.hasWaited()) {
      waitedSince(since == 0 ? start : since);
    }
    long[] sizes = range.global();
    return sizes[0] > 0 && sizes[1] > 0 && sizes[2] > 0;
  }

  /**
   * Encodes the command, and counts what will move for it.
   *
   * @param number what the call's steps are marked with
   * @param itemOf gives an operand in Java memory its place in the job
   */
  byte[] encode(long number, Function<Operand, JavaMemory.Item> itemOf) {
    var encoded = new ArrayList<OperandRef>(operands.size());
    for (Operand operand : operands) {
      try {
        MemoryRef memory =
            operand.region().isOnDevice()
                ? onDevice(operand)
                : inJava(operand, itemOf.apply(operand));
        encoded.add(new OperandRef(memory, operand.access(), operand.argument(), operand.stride()));
      } catch (IllegalArgumentException e) {
        throw new IllegalArgumentException(
            callee.about(operand.argument(), e.getMessage()), e.getCause());
      }
    }
    var action =
        new Action.Launch(
            session.executable.key, callee.kernel(), number, range, arguments, encoded);
    return session.options.encode(action, traced, ordering.jobs());
  }

  /** For a call that is a job of its own. */
  byte[] encode(JavaMemory memory) {
    byte[] command = encode(0, operand -> memory.add(operand.region(), operand.reads()));
    int slot = 0;
    for (Operand operand : operands) {
      if (!operand.region().isOnDevice()) {
        memory.items.get(slot++).written = operand.writes();
      }
    }
    return command;
  }

  private MemoryRef onDevice(Operand operand) {
    Region region = operand.region();
    if (((Allocation) region.base).isOnHost() && !device.hasUnifiedMemory()) {
      bytesUp += operand.reads() ? region.bytes : 0;
      bytesDown += operand.writes() ? region.bytes : 0;
    }
    return new MemoryRef.Device(region.slice());
  }

  private MemoryRef inJava(Operand operand, JavaMemory.Item item) {
    Region region = operand.region();
    if (operand.reads() && !item.uploaded) {
      bytesUp += region.bytes;
      if (region.path == Region.Path.ARRAY) {
        String parameter = callee.parameterName(operand.argument());
        session.recorder.uploaded(callee.signature().name(), parameter, region.base, region.bytes);
      }
    }
    bytesDown += operand.writes() && !item.written ? region.bytes : 0;
    return new MemoryRef.Host(item.slot, item.describe(device, session.options));
  }

  /** Runs the call as a job of its own, and waits for it. */
  public CallRecord run() {
    if (!awaitMemory()) {
      return record(Timeline.EMPTY);
    }
    var memory = new JavaMemory();
    byte[] command = encode(memory);
    device.load.incrementAndGet();
    try {
      Timeline timeline = VirtualThreads.isCurrent() ? tryOnCarrier(command, memory) : null;
      return finish(
          memory,
          timeline != null
              ? timeline
              : inTurn(() -> Timeline.of(Native.run(command, memory.arrays()))));
    } finally {
      device.load.decrementAndGet();
      // Neither the session nor a device array may be reclaimed before the native call holds it.
      Reference.reachabilityFence(this);
    }
  }

  /** Handing a small call to a worker and back would take longer than the call. */
  @SuppressWarnings("ThreadPriorityCheck")
  private @Nullable Timeline tryOnCarrier(byte[] command, JavaMemory memory) {
    if (device.info.kind() == Protocol.DeviceKind.CPU && session.options.transfer() == null) {
      return null;
    }
    // The thread does not park, so only this gives the carrier's other threads their turn.
    Thread.yield();
    try {
      byte[] done = Native.tryRun(command, memory.arrays());
      return done == null ? null : Timeline.of(done);
    } catch (Native.Failure failure) {
      throw Bridge.exception(callee.where(), failure);
    }
  }

  /** Makes the native call of a job of its own. The time until its last try counts as waiting. */
  <T> T inTurn(Supplier<T> work) {
    long bytes = 0;
    for (Operand operand : operands) {
      bytes += operand.region().isOnDevice() ? 0 : operand.region().bytes;
    }
    long since = System.nanoTime() - waited;
    return device.call(
        callee.where(),
        causeOfWaiting(),
        bytes,
        () -> {
          waited = System.nanoTime() - since;
          return work.get();
        });
  }

  Object causeOfWaiting() {
    return ordering.causeOfWaiting(new Calls(session.executable.key, callee.kernel()));
  }

  void waitedSince(long time) {
    waited += System.nanoTime() - time;
  }

  /** For a call that is a job of its own, once that has ended well. */
  CallRecord finish(JavaMemory memory, Timeline timeline) {
    for (JavaMemory.Item item : memory.items) {
      item.prepareDelivery().run();
    }
    return record(timeline);
  }

  CallRecord record(Timeline timeline) {
    waited += timeline.waited();
    return record(timeline.events(0, callee), System.nanoTime());
  }

  @SuppressWarnings("deprecation") // Java 17 has no threadId().
  CallRecord record(List<CallRecord.Event> events, long end) {
    String kernel = callee.signature().name();
    if (events.size() > 1) {
      events.sort(
          Comparator.comparing(CallRecord.Event::step).thenComparingLong(CallRecord.Event::start));
    }
    var call =
        new CallRecord(
            device,
            kernel,
            thread.getName(),
            thread.getId(),
            start,
            end,
            waited,
            bytesUp,
            bytesDown,
            events);
    session.recorder.add(call);
    return call;
  }
}
