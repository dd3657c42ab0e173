package io.kernelbind.internal.call;

import static io.kernelbind.internal.Checks.invalid;

import io.kernelbind.Parameter;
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
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One call of a kernel. Handlers add its arguments in order, and it then becomes a command. */
public final class Launch {
  private static final String OVERLAPS_BATCH =
      "it overlaps other memory that belongs to this batch, and one of them is written; pass the"
          + " same range in the same way each time, or end the batch first";

  private static final int CALLS_IN_A_TIME_SLICE = 256;

  public final DeviceContext device;
  public final CallMode mode;

  public final Session session;
  public final Callee callee;
  public Result result = Result.NONE;
  final List<Operand> operands = new ArrayList<>(4);

  /** Whether the native library reports its steps. */
  final boolean traced;

  /** One byte, which stops a split call in the background. Null for any other call. */
  byte @Nullable [] stop;

  private Protocol.@Nullable Range range;
  private @Nullable Splitting splitting;
  private boolean isSplit;
  private Protocol.@Nullable Epilogue epilogue;
  private @Nullable OperandRef scratch;
  private @Nullable CallRecord record;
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
      Protocol.@Nullable Range range,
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

  public Protocol.Range range() {
    return Objects.requireNonNull(range);
  }

  /** For a call whose range follows from its arguments. */
  public void setRange(Protocol.Range range) {
    this.range = range;
  }

  public int argumentCount() {
    return arguments.size();
  }

  public Argument argument(int index) {
    return arguments.get(index);
  }

  /** The memory that an argument names. */
  public Region region(int argument) {
    if (arguments.get(argument) instanceof Argument.Memory memory) {
      return operands.get((int) memory.operand()).region();
    }
    throw invalid("it is no array");
  }

  /** Whether a kernel may write the memory that an argument names, through that or another. */
  public boolean isWritten(int argument) {
    return arguments.get(argument) instanceof Argument.Memory memory
        && operands.get((int) memory.operand()).writes();
  }

  public Splitting splitting() {
    if (splitting == null) {
      splitting = new Splitting();
    }
    return splitting;
  }

  /**
   * Makes the latest argument the result of a reduction. The kernel gets scratch memory in its
   * place, for one value from each tile, and the epilogue combines those. No memory may be added
   * after this.
   */
  public void reduceInto(int epilogueKernel, long tiles, long stride) {
    int last = arguments.size() - 1;
    var partials = new Argument.Memory(operands.size());
    epilogue =
        new Protocol.Epilogue(
            epilogueKernel,
            List.of(
                partials, new Argument.Scalar(tiles, Long.BYTES), arguments.set(last, partials)));
    scratch =
        new OperandRef(
            new MemoryRef.Scratch(tiles * stride), Access.OVERWRITE, last, stride, false);
    splitting().markPartials(operands.size(), stride);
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
    long[] sizes = range().global();
    return sizes[0] > 0 && sizes[1] > 0 && sizes[2] > 0;
  }

  /** Decides whether it may run in pieces, and refuses what is too large to run whole. */
  private void checkSizes() {
    isSplit =
        splitting != null && splitting.prepare(session, callee, range(), arguments, operands, mode);
    for (int index = 0; index < operands.size(); index++) {
      long bytes = operands.get(index).region().bytes;
      if (bytes > device.info.maxAllocation() && !(isSplit && splitting().moves(index))) {
        String obstacle = splitting == null ? null : splitting.obstacle;
        String fault =
            "its %s bytes are more than the %s that %s allocates in one piece; %s"
                .formatted(
                    bytes,
                    device.info.maxAllocation(),
                    device.name(),
                    obstacle == null
                        ? "split the data, or mark it @Split"
                        : "it cannot be split, since " + obstacle);
        throw new IllegalArgumentException(callee.about(operands.get(index).argument(), fault));
      }
    }
  }

  /** What the errors of the native call begin with. */
  String where() {
    String obstacle = splitting == null ? null : splitting.obstacle;
    return obstacle == null || bytesInJava() <= device.budget() / 2
        ? callee.where()
        : callee.where() + " (which is not split, since " + obstacle + ")";
  }

  private long bytesInJava() {
    long bytes = 0;
    for (Operand operand : operands) {
      bytes += operand.region().isOnDevice() ? 0 : operand.region().bytes;
    }
    return bytes;
  }

  /**
   * Encodes the command, and counts what will move for it.
   *
   * @param number what the call's steps are marked with
   * @param itemOf gives an operand in Java memory its place in the job
   */
  byte[] encode(long number, Function<Operand, JavaMemory.Item> itemOf) {
    checkSizes();
    var encoded = new ArrayList<OperandRef>(operands.size());
    for (Operand operand : operands) {
      try {
        MemoryRef memory =
            operand.region().isOnDevice()
                ? onDevice(operand)
                : inJava(operand, itemOf.apply(operand));
        boolean constant =
            callee.signature().parameters().get(operand.argument()).space()
                == Parameter.Space.CONSTANT;
        encoded.add(
            new OperandRef(
                memory, operand.access(), operand.argument(), operand.stride(), constant));
      } catch (IllegalArgumentException e) {
        throw new IllegalArgumentException(
            callee.about(operand.argument(), e.getMessage()), e.getCause());
      }
    }
    if (scratch != null) {
      encoded.add(scratch);
    }
    Protocol.RegionRef flag = null;
    if (isSplit && mode == CallMode.BACKGROUND) {
      stop = new byte[1];
      flag =
          itemOf
              .apply(new Operand(Region.of(stop), Access.IN, 0, 1))
              .describe(device, session.options);
    }
    var split = isSplit ? splitting().encode(range(), flag) : null;
    var action =
        new Action.Launch(
            session.executable.key,
            callee.kernel(),
            number,
            range(),
            arguments,
            encoded,
            epilogue,
            split);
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
  public void run() {
    if (!awaitMemory()) {
      record(Timeline.EMPTY);
      return;
    }
    var memory = new JavaMemory();
    byte[] command = encode(memory);
    device.load.incrementAndGet();
    try {
      Timeline timeline = VirtualThreads.isCurrent() ? tryOnCarrier(command, memory) : null;
      finish(
          memory,
          timeline != null
              ? timeline
              : inTurn(() -> Timeline.of(Native.run(device.id, command, memory.arrays()))));
    } finally {
      device.load.decrementAndGet();
      // Neither the session nor a device array may be reclaimed before the native call holds it.
      Reference.reachabilityFence(this);
    }
  }

  /** Handing a small call to a worker and back would take longer than the call. */
  @SuppressWarnings("ThreadPriorityCheck")
  private @Nullable Timeline tryOnCarrier(byte[] command, JavaMemory memory) {
    if (isSplit
        || device.isIsolated()
        || (device.info.kind() == Protocol.DeviceKind.CPU && session.options.transfer() == null)) {
      return null;
    }
    // The thread does not park, so only this gives the carrier's other threads their turn.
    if (ThreadLocalRandom.current().nextInt(CALLS_IN_A_TIME_SLICE) == 0) {
      Thread.yield();
    }
    try {
      byte[] done = Native.tryRun(device.id, command, memory.arrays());
      return done == null ? null : Timeline.of(done);
    } catch (Native.Failure failure) {
      throw Bridge.exception(callee.where(), failure);
    }
  }

  /** Makes the native call of a job of its own. The time until its last try counts as waiting. */
  <T> T inTurn(Supplier<T> work) {
    long since = System.nanoTime() - waited;
    return device.call(
        where(),
        causeOfWaiting(),
        isSplit ? 0 : bytesInJava(),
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
  void finish(JavaMemory memory, Timeline timeline) {
    for (JavaMemory.Item item : memory.items) {
      item.prepareDelivery().run();
    }
    record(timeline);
  }

  /** For a call that has ended. */
  public CallRecord record() {
    return Objects.requireNonNull(record);
  }

  void record(Timeline timeline) {
    waited += timeline.waited();
    record(timeline.events(0, callee), System.nanoTime());
  }

  @SuppressWarnings("deprecation") // Java 17 has no threadId().
  void record(List<CallRecord.Event> events, long end) {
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
    record = call;
    session.recorder.add(call, splitting == null && mode == CallMode.DIRECT);
  }
}
