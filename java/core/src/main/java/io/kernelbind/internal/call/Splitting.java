package io.kernelbind.internal.call;

import static io.kernelbind.internal.Checks.invalid;

import io.kernelbind.internal.Checks;
import io.kernelbind.internal.jni.Protocol;
import io.kernelbind.internal.jni.Protocol.Argument;
import io.kernelbind.internal.jni.Protocol.Share;
import io.kernelbind.internal.jni.Protocol.TargetRef;
import io.kernelbind.internal.memory.Allocation;
import io.kernelbind.internal.memory.CallMode;
import io.kernelbind.internal.memory.Region;
import io.kernelbind.internal.program.PieceKernels;
import io.kernelbind.internal.program.PieceKernels.Obstacle;
import io.kernelbind.internal.program.PieceKernels.Wrapper;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Checks a launch's split arguments, and finds the kernels that could run its pieces. The native
 * library then decides whether there are to be any.
 */
public final class Splitting {
  /** A smaller call gains nothing from pieces. */
  private static final long LEAST_BYTES = 2 << 20;

  /** {@code elements} is the size of a share, or zero if the range decides that. */
  private record Mark(long halo, long elements) {}

  /** By argument. */
  private final Map<Integer, Mark> marks = new HashMap<>();

  private final List<Share> shares = new ArrayList<>();
  private final List<TargetRef> targets = new ArrayList<>();
  private final List<Argument> extra = new ArrayList<>();

  /** The work-groups of a generated kernel, each of which is a step. Zero for a user's kernel. */
  private long tiles;

  private boolean carriesSize;
  private boolean reduces;

  /** Why the call cannot run in pieces. */
  @Nullable String obstacle;

  Splitting() {}

  /** For an argument of a user's kernel. */
  public void mark(int argument, long halo) {
    marks.put(argument, new Mark(halo, 0));
  }

  /** For an argument of a generated kernel, which takes shifts of its own. */
  public void markTiled(int argument, long tiles, long elementsInATile) {
    this.tiles = tiles;
    marks.put(argument, new Mark(0, elementsInATile));
  }

  /** For the scratch memory in which each tile of a reduction leaves its value. */
  public void markPartials(int operand, long bytesOfATile) {
    reduces = true;
    shares.add(new Share(operand, bytesOfATile, 0));
  }

  /** Refuses marks that make no sense. Returns whether the call may run in pieces. */
  boolean prepare(
      Session session,
      Callee callee,
      Protocol.Range range,
      List<Argument> arguments,
      List<Operand> operands,
      CallMode mode) {
    int last = (int) range.dimensions() - 1;
    if (range.offset()[last] != 0) {
      obstacle = "its range has an offset in the last dimension, which leaves the shares unclear";
      return false;
    }
    long bytes = 0;
    boolean writesWhole = false;
    for (int index = 0; index < operands.size(); index++) {
      Share share = share(callee, steps(range), arguments, index, operands.get(index));
      Region region = operands.get(index).region();
      if (share != null) {
        shares.add(share);
        bytes +=
            region.base instanceof Allocation allocation && !allocation.isOnHost()
                ? 0
                : region.bytes;
      }
      boolean isResult = reduces && index == operands.size() - 1;
      writesWhole |= share == null && operands.get(index).writes() && !isResult;
    }
    if (mode == CallMode.BATCH) {
      obstacle = "it is in a batch";
    }
    boolean shared =
        !session.peers.isEmpty()
            && !session.device.isIsolated()
            && !writesWhole
            && operands.stream().noneMatch(it -> it.region().isOnDevice());
    long room = Math.min(session.device.budget() / 2, session.device.info.maxAllocation());
    // Only its mark tells the caller that a background call goes on reading its inputs.
    boolean onlyIfNeeded = tiles > 0 && mode == CallMode.BACKGROUND;
    boolean mayGain =
        bytes >= Math.min(LEAST_BYTES, room / 8) || shared || session.options.checked();
    if (obstacle != null || bytes == 0 || (onlyIfNeeded ? bytes <= room : !mayGain)) {
      return false;
    }
    obstacle = addTarget(session, callee.kernel(), range);
    for (Session peer : shared && obstacle == null ? session.peers : List.<Session>of()) {
      int kernel = peer.signatures.indexOf(session.signatures.get(callee.kernel()));
      // Devices that differ may round differently, and a reduction's bits must not depend on
      // timing.
      if (kernel >= 0
          && !peer.device.isIsolated()
          && (!reduces || peer.device.isSameModelAs(session.device))) {
        String unused = addTarget(peer, kernel, range);
      }
    }
    for (int index = 0; tiles == 0 && index < arguments.size(); index++) {
      if (PieceKernels.isShifted(callee.signature().parameters().get(index))) {
        extra.add(
            arguments.get(index) instanceof Argument.Memory memory
                ? new Argument.Shift(memory.operand())
                : new Argument.Scalar(0, Long.BYTES));
      }
    }
    return obstacle == null;
  }

  /** Whether an operand moves in pieces, if the call does. */
  boolean moves(int operand) {
    return shares.stream().anyMatch(share -> share.operand() == operand);
  }

  Protocol.SplitRef encode(Protocol.Range range, Protocol.@Nullable RegionRef stop) {
    return new Protocol.SplitRef(
        new Protocol.Layout(steps(range), shares, extra, carriesSize), targets, stop);
  }

  private long steps(Protocol.Range range) {
    return tiles > 0 ? tiles : range.global()[(int) range.dimensions() - 1];
  }

  /** Gives null for an operand that stays whole, as it does unless all its arguments are marked. */
  private @Nullable Share share(
      Callee callee, long steps, List<Argument> arguments, int index, Operand operand) {
    long halo = 0;
    long elements = 0;
    boolean whole = false;
    for (int argument = 0; argument < arguments.size(); argument++) {
      if (arguments.get(argument) instanceof Argument.Memory memory && memory.operand() == index) {
        Mark mark = marks.get(argument);
        whole |= mark == null;
        halo = Math.max(halo, mark == null ? 0 : mark.halo);
        elements = Math.max(elements, mark == null ? 0 : mark.elements);
      }
    }
    if (halo > 0 && operand.writes()) {
      throw invalid(
          "%s",
          callee.about(
              operand.argument(),
              "it has a halo, and its memory is written; declare it const, and write other"
                  + " memory"));
    }
    if (whole || (elements == 0 && tiles > 0)) {
      return null;
    }
    if (elements > 0) {
      return new Share(index, elements * operand.stride(), 0);
    }
    long length =
        operand.region().bytes / Math.max(operand.stride(), operand.region().element.bytes);
    if (length % steps != 0) {
      String fault =
          "it is split, and its %s are no multiple of the range's %s in the last dimension"
              .formatted(Checks.count(length, "element"), steps);
      throw invalid("%s", callee.about(operand.argument(), fault));
    }
    return new Share(index, operand.region().bytes / steps, halo);
  }

  /** Returns the obstacle, if there is one. */
  private @Nullable String addTarget(Session session, int kernel, Protocol.Range range) {
    if (tiles > 0) {
      targets.add(
          new TargetRef(
              session.executable.key, kernel, session.describe(kernel).requiredLocal()[0]));
      return null;
    }
    var outcome = session.pieces.of(kernel, (int) range.dimensions());
    if (!(outcome instanceof Wrapper wrapper)) {
      return ((Obstacle) outcome).reason();
    }
    if (wrapper.needsLocalSize() && range.local() == null && !range.roundedUp()) {
      return "it uses its work-group, and the range gives no local size";
    }
    if (wrapper.carriesSize() && range.offset()[(int) range.dimensions() % 3] != 0) {
      return "it asks for the size of a range that has an offset";
    }
    if (targets.isEmpty() || carriesSize == wrapper.carriesSize()) {
      carriesSize = wrapper.carriesSize();
      targets.add(new TargetRef(wrapper.executable().key, wrapper.kernel(), 1));
    }
    return null;
  }
}
