package io.kernelbind.internal.call;

import static io.kernelbind.internal.Checks.invalid;

import io.kernelbind.internal.Checks;
import io.kernelbind.internal.call.Command.Operand;
import io.kernelbind.internal.jni.Protocol;
import io.kernelbind.internal.jni.Protocol.Access;
import io.kernelbind.internal.jni.Protocol.Action;
import io.kernelbind.internal.jni.Protocol.Argument;
import io.kernelbind.internal.jni.Protocol.Mode;
import io.kernelbind.internal.lifetime.DeviceContext;
import io.kernelbind.internal.memory.Region;
import io.kernelbind.internal.program.Executable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Gathers the arguments of one call, which handlers add in order, and makes a command of them. */
public final class Launch {
  public final DeviceContext device;
  public final Mode mode;
  public final Session session;

  /** For a kernel in Java it comes to name all that is passed. */
  public Callee callee;

  public final Meter meter;
  public Result result = Result.NONE;

  /** For a generated kernel, about how many operations a tile takes at most, or zero. */
  public long tileCost;

  /** Null unless the kernel is in Java. */
  public final @Nullable JavaLaunch java;

  final @Nullable Batch batch;
  final List<Operand> operands = new ArrayList<>(4);
  final List<Argument> arguments = new ArrayList<>();
  private Protocol.@Nullable Range range;
  private Protocol.@Nullable Epilogue epilogue;

  /** What runs, which for a kernel in Java depends on the call. */
  Executable executable;

  /** By argument, if any is marked. */
  private @Nullable Map<Integer, Mark> marks;

  /** The work-groups of a generated kernel, each of which is a step. Zero for a user's kernel. */
  private long tiles;

  /**
   * {@code haloFrom} is the argument that adds to the halo, or negative. {@code elements} is the
   * size of a share, or zero if the range decides that.
   */
  private record Mark(long halo, int haloFrom, long elements) {}

  /** A call joins the thread's batch if it has one, unless it is made in the background. */
  public Launch(
      Session session,
      Callee callee,
      Protocol.@Nullable Range range,
      boolean inBackground,
      Supplier<List<Object>> residents) {
    if (inBackground) {
      Batches.refuse(callee.where(), "a background call cannot be made");
    }
    this.batch = inBackground ? null : Batches.current(session.device, callee.where(), residents);
    this.mode = inBackground ? Mode.BACKGROUND : batch == null ? Mode.DIRECT : Mode.BATCH;
    this.device = session.device;
    this.session = session;
    this.callee = callee;
    this.executable = session.executable;
    this.range = range;
    this.meter = new Meter(session, callee);
    this.java = session.java == null ? null : session.java.begin(this);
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

  /** Adds an argument that names no memory. */
  public void add(Argument argument) {
    arguments.add(argument);
  }

  boolean isMarked(int argument) {
    return marks != null && marks.containsKey(argument);
  }

  boolean isMarked() {
    return marks != null;
  }

  /** To be called before an array's elements are copied into an argument. */
  public void beforeCopying(Region array) {
    Ordering.copyNow(array, batch);
  }

  /** Adds an argument that names memory, with the size of its elements. */
  public void addMemory(Region region, Access access, long stride, boolean constant) {
    var added = new Operand(region, access, arguments.size(), stride, constant, null);
    if (added.reads() && region.path == Region.Path.COPY) {
      region.forEachInnerArray(this::beforeCopying);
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

  /**
   * Makes the latest argument the result of a reduction. The kernel gets scratch memory in its
   * place, for one value from each tile, and the epilogue combines those.
   */
  public void reduceInto(int epilogueKernel, long tiles, long stride) {
    Argument target = divertResult(tiles * stride, stride, new Protocol.Share(stride, 0, 0, -1));
    var count = new Argument.Scalar(tiles, Long.BYTES);
    epilogue =
        new Protocol.Epilogue(
            epilogueKernel, List.of(arguments.get(arguments.size() - 1), count, target));
  }

  /** Puts scratch memory in the place of the latest argument, and returns that argument. */
  public Argument divertResult(long bytes, long stride, Protocol.@Nullable Share share) {
    int last = arguments.size() - 1;
    operands.add(new Operand(Region.scratch(bytes), Access.OVERWRITE, last, stride, false, share));
    return arguments.set(last, new Argument.Memory(operands.size() - 1));
  }

  /** Marks the latest argument of a user's kernel as split. */
  public void split(long halo, int haloFrom) {
    mark(arguments.size() - 1, new Mark(halo, haloFrom, 0));
  }

  /** Marks an argument of a generated kernel, which takes shifts of its own. */
  public void tile(int argument, long tiles, long elementsInATile) {
    this.tiles = tiles;
    mark(argument, new Mark(0, -1, elementsInATile));
  }

  private void mark(int argument, Mark mark) {
    marks = marks != null ? marks : new HashMap<>();
    marks.put(argument, mark);
  }

  /** Runs the call, queues it in its batch, or starts it. Returns its result or its future. */
  public @Nullable Object submit() {
    return java == null ? submit(null) : java.submit();
  }

  /** The compiler's own shares stand in for marks, unless the kernel has to check those. */
  private Protocol.@Nullable Split split(@Nullable JavaCall java) {
    boolean isProven = java != null && !java.variant.checksPieces;
    if ((marks == null && (java == null || !java.isWorthSplitting()))
        || Arrays.stream(range().global()).anyMatch(size -> size == 0)) {
      return null;
    }
    for (int index = 0; index < operands.size(); index++) {
      Operand operand = operands.get(index);
      if (operand.share() == null) {
        operands.set(
            index,
            operand.with(
                java != null && isProven
                    ? java.shareOf(index, operand)
                    : shareOf(index, Objects.requireNonNull(marks))));
      }
    }
    // The other devices have only the code of the bind.
    List<Protocol.Peer> peers =
        marks != null && executable.equals(session.executable)
            ? session.peersOf(callee.kernel())
            : List.of();
    return new Protocol.Split(
        tiles,
        java != null,
        marks != null && tiles == 0,
        java != null ? java.stepCost() : tileCost,
        peers);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The user is given it.
  @Nullable Object submit(@Nullable JavaCall java) {
    Protocol.Split split = split(java);
    meter.lacksMark = marks == null && mode == Mode.DIRECT && java == null;
    var launch =
        new Protocol.Launch(executable.key, callee.kernel(), range(), arguments, epilogue, split);
    var command =
        new Command(
            callee.where(),
            session.options,
            operands,
            new Action.Run(launch),
            callee,
            java == null ? null : java.aftermath());
    if (mode == Mode.BACKGROUND) {
      return BackgroundCall.start(command, meter, result);
    }
    if (batch == null) {
      Job.run(device, command, meter);
    } else {
      batch.launch(command, meter, result.inJava());
    }
    return result.value().get();
  }

  /** Gives null for an operand that stays whole, as it does unless all its arguments are marked. */
  private Protocol.@Nullable Share shareOf(int index, Map<Integer, Mark> marks) {
    Operand operand = operands.get(index);
    long halo = 0;
    long elements = 0;
    boolean whole = false;
    for (int argument = 0; argument < arguments.size(); argument++) {
      if (arguments.get(argument) instanceof Argument.Memory memory && memory.operand() == index) {
        Mark mark = marks.get(argument);
        whole |= mark == null;
        halo = Math.max(halo, mark == null ? 0 : haloOf(mark));
        elements = Math.max(elements, mark == null ? 0 : mark.elements);
      }
    }
    if (halo > 0 && operand.writes()) {
      String fault =
          "it has a halo, and its memory is written; declare it const, and write other memory";
      throw new IllegalArgumentException(callee.about(operand.argument(), fault));
    }
    if (whole || tiles > 0) {
      return whole || elements == 0
          ? null
          : new Protocol.Share(elements * operand.stride(), 0, 0, -1);
    }
    int last = (int) range().dimensions() - 1;
    long offset = range().offset()[last];
    long steps = range().global()[last];
    long length =
        operand.region().bytes / Math.max(operand.stride(), operand.region().element.bytes);
    // The shares that may lie before and after those of the range, the likeliest first.
    long[] margins =
        offset > 0 ? new long[] {offset, offset, offset, 0} : new long[] {0, 0, halo, halo};
    for (int at = 0; at < margins.length; at += 2) {
      long shares = margins[at] + steps + margins[at + 1];
      if (length % shares == 0) {
        return new Protocol.Share(operand.region().bytes / shares, halo, margins[at], -1);
      }
    }
    if (offset > 0) {
      return null;
    }
    String fault =
        "it is split, and its %s are no multiple of the range's %s in the last dimension"
            .formatted(Checks.count(length, "element"), steps);
    throw new IllegalArgumentException(
        callee.about(operand.argument(), fault + "; a range over its inside needs an offset"));
  }

  private long haloOf(Mark mark) {
    if (mark.haloFrom < 0 || !(arguments.get(mark.haloFrom) instanceof Argument.Scalar scalar)) {
      return mark.halo;
    }
    long value = scalar.size() == Integer.BYTES ? (int) scalar.bits() : scalar.bits();
    if (value < 0 || value > Integer.MAX_VALUE) {
      String fault = "it gives a halo, so it cannot be " + value;
      throw new IllegalArgumentException(callee.about(mark.haloFrom, fault));
    }
    return mark.halo + value;
  }
}
