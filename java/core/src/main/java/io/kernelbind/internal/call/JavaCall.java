package io.kernelbind.internal.call;

import static io.kernelbind.internal.Checks.invalid;

import io.kernelbind.internal.call.Command.Operand;
import io.kernelbind.internal.jni.Dialogue.Input;
import io.kernelbind.internal.jni.Dialogue.Role;
import io.kernelbind.internal.jni.Dialogue.Tiled;
import io.kernelbind.internal.jni.Protocol;
import io.kernelbind.internal.jni.Protocol.Access;
import io.kernelbind.internal.jni.Protocol.Argument;
import io.kernelbind.internal.memory.Region;
import io.kernelbind.internal.translation.Gathering;
import io.kernelbind.internal.translation.Pool;
import io.kernelbind.internal.translation.Variant;
import io.kernelbind.internal.translation.Verdict;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One call of a kernel in Java: its further arguments, and what remains to be done when it ends.
 */
final class JavaCall {
  /** Below this many bytes, the shares are not worth working out. */
  private static final long LEAST_SPLIT = 16 << 10;

  /** Fewer items than this leave part of a GPU idle if each does the work of several. */
  private static final long LEAST_TILED = 1 << 20;

  final Variant variant;

  private final JavaLaunch java;
  private final Launch launch;
  private final Gathering gathering;
  private final Verdict verdict;
  private final List<Input> inputs;
  private final int declared;
  private int @Nullable [] record;
  private JavaCalls.@Nullable Code code;
  private List<Object> turn = List.of();
  private boolean isTiled;

  /** By input, the argument that it has become. */
  private final int[] arguments;

  JavaCall(JavaLaunch java, Gathering gathering) {
    this.java = java;
    this.launch = java.launch;
    this.gathering = gathering;
    this.variant = gathering.variant;
    this.verdict =
        new Verdict(
            gathering,
            launch.range(),
            launch.device.info.maxWorkGroupSize(),
            launch.callee.where());
    this.inputs = variant.translation.inputs();
    this.declared = launch.argumentCount();
    this.arguments = new int[inputs.size()];
  }

  long stepCost() {
    return verdict.stepCost();
  }

  /** Whether the compiler knows the share of each argument that is marked. */
  boolean provesMarks() {
    for (int index = 0; index < declared; index++) {
      Protocol.Share share = verdict.share(index);
      // A halo that is much of the array says only that the compiler's ranges are too wide.
      if (launch.isMarked(index) && (share == null || share.halo() > verdict.steps() / 16)) {
        return false;
      }
    }
    return true;
  }

  /** What it takes its turn on. An array that its batch has written in any other way is its own. */
  List<Object> contended() {
    List<Object> contended = gathering.contended();
    contended.removeIf(it -> java.kept.apply(it) != null || !inBatch(it, false).isEmpty());
    return contended;
  }

  /** The uses of an object by its batch that stand in the way of reading it, or of writing it. */
  private List<Footprint.Use> inBatch(Object object, boolean isWritten) {
    Batch batch = launch.batch;
    return batch == null
        ? List.of()
        : Footprint.conflicts(Region.ofAny(object), isWritten).stream()
            .filter(use -> batch.equals(use.footprint().owner))
            .toList();
  }

  /**
   * A batch keeps no copy from before a turn or beyond it, since other calls' turns come between.
   */
  void leaveBatch() {
    for (Object object : turn) {
      inBatch(object, true).forEach(use -> use.footprint().owner.handOver(use.whole()));
    }
  }

  void takeTurn() {
    List<Object> contended = contended();
    if (!contended.isEmpty()) {
      Turns.take(contended);
      turn = contended;
    }
  }

  /** Whether it has a turn on objects of which it has made a copy beforehand. */
  boolean hasTurnOnPool() {
    return !turn.isEmpty() && writtenPool() != null;
  }

  /** Goes on in another's turn if that covers all that this needs, and else ends it. */
  boolean takeTurnFrom(JavaCall other) {
    Set<Object> taken = Collections.newSetFromMap(new IdentityHashMap<>());
    taken.addAll(other.turn);
    boolean isCovered = taken.containsAll(contended());
    if (isCovered) {
      turn = other.turn;
    } else {
      other.release();
    }
    return isCovered;
  }

  void complete(JavaCalls.Code built) {
    code = built;
    JavaCalls.Version version =
        verdict.holds() && built.proven != null ? built.proven : built.checked;
    for (int index = 0; index < declared; index++) {
      settleAccess(index);
    }
    // Only a lambda's kernel has another name than its own.
    String name = version.signature().name();
    String where = name.equals(launch.callee.signature().name()) ? launch.callee.where() : name;
    launch.executable = built.executable;
    launch.callee = new Callee(where, version.kernel(), version.signature());
    launch.meter.callee = launch.callee;
    long[] taken = version.entry().inputs();
    boolean canFail = version.canFail();
    Arrays.fill(arguments, -1);
    for (int argument = 0; argument < taken.length; argument++) {
      int index = (int) taken[argument];
      arguments[index] = argument;
      if (index >= declared) {
        add(index, canFail);
      } else if (inputs.get(index).role() == Role.KIND) {
        launch.arguments.set(index, new Argument.Scalar(verdict.number(index), Integer.BYTES));
      }
    }
    for (int index = 0; index < declared && !canFail; index++) {
      if (isOverwritten(index)) {
        overwrite(index);
      }
    }
    for (int number = 0; number < launch.operands.size(); number++) {
      Operand operand = launch.operands.get(number);
      boolean isShared = operand.region().takesChanges();
      Protocol.Written part =
          isShared && operand.access() == Access.IN_OUT ? written(number, operand) : null;
      if (part != null) {
        launch.operands.set(number, operand.writing(part));
      }
    }
    if (built.tiled != null && verdict.holds()) {
      tile(Objects.requireNonNull(variant.translation.tiled()), built.tiled.kernel());
    }
  }

  /** Only where nothing travels is the time that of the kernel, which is then never split. */
  private void tile(Tiled tiled, int kernel) {
    long items = verdict.steps();
    isTiled =
        items >= LEAST_TILED
            && items <= Integer.MAX_VALUE - 2L * tiled.tile()
            && isPlainLine(launch.range(), tiled.lanes())
            && launch.operands.stream().allMatch(operand -> operand.region().isOnDevice())
            && launch.arguments.stream().filter(Argument.Memory.class::isInstance).count()
                == launch.operands.size();
    if (isTiled) {
      long[] global = {(items + tiled.tile() - 1) / tiled.tile() * tiled.lanes(), 1, 1};
      long[] local = {tiled.lanes(), 1, 1};
      launch.setRange(new Protocol.Range(1, global, local, new long[3], false));
      launch.callee = new Callee(launch.callee.where(), kernel, launch.callee.signature());
    }
  }

  /** Whether the items that count are those from zero to its size, and the range is a valid one. */
  private boolean isPlainLine(Protocol.Range range, int lanes) {
    long local = range.local() == null ? 1 : range.local()[0];
    long most =
        Math.min(launch.device.info.maxWorkGroupSize(), launch.device.info.maxWorkItemSizes()[0]);
    // A kernel with a range of its own ends the items that this is rounded up by.
    boolean isExact = range.roundedUp() ? java.hasOwnRange() : range.global()[0] % local == 0;
    return range.dimensions() == 1
        && range.offset()[0] == 0
        && isExact
        && Math.max(local, lanes) <= most;
  }

  /**
   * What is to come back of an operand, unless all is. As in a parallel stream, other threads may
   * write the elements that the kernel does not.
   */
  private Protocol.@Nullable Written written(int number, Operand operand) {
    long bytes = operand.region().bytes;
    Protocol.Written all = null;
    for (int index = 0; index < inputs.size(); index++) {
      Input input = inputs.get(index);
      if (input.role() == Role.BUFFER && input.isWritten() && operandOf(index) == number) {
        Protocol.Written own = verdict.written(index, bytes);
        if (own == null) {
          return null;
        }
        // A batch brings back the results of several calls at once.
        all = all == null && launch.batch == null ? own : new Protocol.Written(0, bytes, true);
      }
    }
    return all;
  }

  /** The number of the operand that an input names, or -1. */
  private int operandOf(int input) {
    return arguments[input] >= 0 && launch.argument(arguments[input]) instanceof Argument.Memory it
        ? (int) it.operand()
        : -1;
  }

  /**
   * Memory that the code for this call's classes writes comes back, whatever its signature said.
   */
  private void settleAccess(int argument) {
    if (inputs.get(argument).isWritten()
        && launch.argument(argument) instanceof Argument.Memory memory
        && launch.callee.signature().parameters().get(argument).isReadOnly()) {
      Operand operand = launch.operands.get((int) memory.operand());
      if (operand.region().isReadOnly()) {
        throw new IllegalArgumentException(
            launch.callee.about(argument, "it is read-only, and the kernel writes it"));
      }
      launch.operands.set(
          (int) memory.operand(), operand.and(new Operand(operand.region(), Access.IN_OUT)));
    }
  }

  private void overwrite(int argument) {
    var memory = (Argument.Memory) launch.argument(argument);
    Operand operand = launch.operands.get((int) memory.operand());
    if (Collections.frequency(launch.arguments, memory) == 1 && operand.writes()) {
      launch.operands.set(
          (int) memory.operand(),
          new Operand(
              operand.region(),
              Access.OVERWRITE,
              operand.argument(),
              operand.stride(),
              false,
              null));
    }
  }

  /**
   * The caller has not chosen how this memory is seen, so its batch gives up any other view of it.
   */
  private void takeFromBatch(Region region, boolean isWritten) {
    Batch batch = launch.batch;
    if (batch == null || !region.isInJava()) {
      return;
    }
    for (Footprint.Use use : Footprint.conflicts(region, isWritten)) {
      if (batch.equals(use.footprint().owner) && !use.whole().equals(region)) {
        batch.handOver(use.whole());
      }
    }
  }

  /** For a call with no mark. */
  boolean isWorthSplitting() {
    long bytes = 0;
    for (Operand operand : launch.operands) {
      bytes += operand.region().bytes;
    }
    return bytes >= LEAST_SPLIT && !variant.checksPieces && !isTiled;
  }

  void release() {
    if (code != null) {
      code.release();
    }
    if (!turn.isEmpty()) {
      Turns.end(turn);
    }
  }

  private void add(int index, boolean canFail) {
    Input input = inputs.get(index);
    switch (input.role()) {
      case NUMBER, KIND, IDENTITY, LENGTH ->
          launch.add(new Argument.Scalar(verdict.number(index), input.bytes()));
      case BUFFER -> buffer(input, !canFail && isOverwritten(index));
      case SHIFT, EXTENT -> launch.add(window(input));
      case POOL ->
          launch.addMemory(
              Objects.requireNonNull(gathering.pool).region(),
              input.isWritten() ? Access.IN_OUT : Access.IN,
              1,
              false);
      case LOCAL ->
          launch.add(new Argument.Local(Math.max(1, verdict.highest(index)) * input.bytes()));
      case GROUP ->
          launch.add(new Argument.Local(Math.max(1, verdict.number(index)) * input.bytes()));
      case OWN -> throw new AssertionError("the kernel declares it");
      case RECORD -> {
        record = launch.batch != null ? null : new int[variant.translation.record()];
        Region region =
            record != null ? Region.of(record) : Objects.requireNonNull(launch.batch).items.region;
        launch.addMemory(region, record != null ? Access.OUT : Access.IN_OUT, Integer.BYTES, false);
      }
      case CALL ->
          launch.add(
              new Argument.Scalar(
                  launch.batch == null
                      ? 1
                      : launch.batch.items.number(variant, launch.callee.where()),
                  Integer.BYTES));
    }
  }

  private boolean isOverwritten(int index) {
    Input input = inputs.get(index);
    return input.role() == Role.BUFFER
        && input.isWritten()
        && !input.isRead()
        && gathering.at(input) != null
        && verdict.written(index, gathering.region(input).bytes) == null;
  }

  private void buffer(Input input, boolean isOverwritten) {
    Object array = gathering.at(input);
    if (array == null) {
      launch.add(new Argument.Null());
      return;
    }
    if (variant.isOfJdk(input)) {
      launch.meter.unhinted.add(array);
    }
    Region kept = java.kept.apply(array);
    if (kept == null && java.keeper != null) {
      kept = java.keeper.copyOf(array, variant.pathOf(input), input.isWritten());
      if (kept != null && kept.bytes != gathering.region(input).bytes) {
        throw invalid(
            "%s: the keeper's copy of '%s' has %s bytes, and the array has %s",
            launch.callee.where(), input.name(), kept.bytes, gathering.region(input).bytes);
      }
    }
    Access access =
        isOverwritten ? Access.OVERWRITE : input.isWritten() ? Access.IN_OUT : Access.IN;
    Region region = kept != null ? kept : gathering.region(input);
    if (array instanceof Object[]) {
      region.extents().forEach(row -> java.refuseKept(row.base));
    }
    takeFromBatch(region, input.isWritten());
    launch.addMemory(region, access, input.bytes(), false);
  }

  private Argument window(Input input) {
    for (int index = 0; index < inputs.size(); index++) {
      Input buffer = inputs.get(index);
      if (buffer.role() == Role.BUFFER
          && buffer.place() == input.place()
          && operandOf(index) >= 0) {
        return new Argument.Window(operandOf(index), input.role() == Role.SHIFT);
      }
    }
    return new Argument.Scalar(0, Long.BYTES);
  }

  /** What a step touches of an operand through all the arguments that name it, if that is known. */
  Protocol.@Nullable Share shareOf(int number, Operand operand) {
    Protocol.Share all = null;
    for (int index = 0; index < inputs.size(); index++) {
      if (operandOf(index) == number) {
        Protocol.Share own = verdict.share(index);
        if (own == null || (all != null && all.bytes() != own.bytes())) {
          return null;
        }
        long halo =
            all == null
                ? own.halo()
                : Math.max(all.halo(), own.halo() + Math.abs(own.margin() - all.margin()));
        long tail = all == null ? own.tail() : Math.max(all.tail(), own.tail());
        all =
            new Protocol.Share(own.bytes(), halo, all == null ? own.margin() : all.margin(), tail);
      }
    }
    if (all == null || (all.halo() > 0 && operand.writes())) {
      return null;
    }
    // The zeros of an output reach only as far as its pieces do.
    boolean isCovered =
        all.margin() == 0 && all.bytes() * verdict.steps() >= operand.region().bytes;
    return operand.access() != Access.OUT || isCovered ? all : null;
  }

  /**
   * Why the largest array that must be whole cannot fit, if that is more than half of what does.
   */
  String obstacle() {
    long largest =
        Math.min(launch.device.claimant().budget(), launch.device.info.maxAllocation()) / 2;
    String obstacle = "";
    for (int index = 0; index < inputs.size(); index++) {
      Input input = inputs.get(index);
      if (gathering.pool != null
          && input.role() == Role.POOL
          && gathering.pool.region().bytes > largest) {
        largest = gathering.pool.region().bytes;
        obstacle = ". The objects that it reads cannot move in pieces. Arrays of primitives can";
      }
      if (!input.access().isEmpty() && operandOf(index) >= 0) {
        Operand operand = launch.operands.get(operandOf(index));
        Protocol.Share share = operand.share();
        long needed =
            share == null
                ? operand.region().bytes
                : Math.min(operand.region().bytes, 2 * share.halo() * share.bytes());
        if (operand.region().isInJava() && needed > largest) {
          largest = needed;
          String name =
              input.name().startsWith("arg$")
                  ? "An array of " + operand.region().bytes / input.bytes() + " elements"
                  : "'" + input.name() + "'";
          obstacle =
              ". %s cannot move in pieces, since an item is not known to keep to its own part of it. See %s"
                  .formatted(name, input.access());
        }
      }
    }
    return obstacle;
  }

  boolean hasThrown() {
    return launch.batch != null || (record != null && record[0] != 0);
  }

  Aftermath aftermath() {
    return new Aftermath(variant, launch.callee.where(), record, writtenPool());
  }

  /** The pool, if the kernel may write it. */
  private @Nullable Pool writtenPool() {
    Pool pool = gathering.pool;
    return pool == null || pool.written().isEmpty() ? null : pool;
  }
}
