package io.kernelbind.internal.call;

import io.kernelbind.internal.jni.CommandOptions;
import io.kernelbind.internal.jni.Protocol;
import io.kernelbind.internal.jni.Protocol.Access;
import io.kernelbind.internal.jni.Protocol.Action;
import io.kernelbind.internal.memory.Allocation;
import io.kernelbind.internal.memory.Region;
import io.kernelbind.internal.translation.Pool;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * What is asked of a device. Immutable.
 *
 * @param where what the user called, which begins any message
 * @param operands each piece of memory once, however many arguments name it
 * @param callee null unless it calls a kernel
 * @param java null unless that is in Java
 */
record Command(
    String where,
    CommandOptions options,
    List<Operand> operands,
    Action action,
    @Nullable Callee callee,
    @Nullable Aftermath java) {
  /** For what is no call of a kernel. */
  Command(String where, CommandOptions options, List<Operand> operands, Action action) {
    this(where, options, operands, action, null, null);
  }

  /**
   * @param argument the first argument that names it
   * @param stride the size of an element
   * @param share what one step touches of it, if it may move in pieces
   * @param written what comes back of it, unless all does
   */
  record Operand(
      Region region,
      Access access,
      int argument,
      long stride,
      boolean constant,
      Protocol.@Nullable Share share,
      Protocol.@Nullable Written written) {
    Operand(
        Region region,
        Access access,
        int argument,
        long stride,
        boolean constant,
        Protocol.@Nullable Share share) {
      this(region, access, argument, stride, constant, share, null);
    }

    Operand(Region region, Access access) {
      this(region, access, 0, 1, false, null);
    }

    boolean reads() {
      return access == Access.IN || access == Access.IN_OUT;
    }

    boolean writes() {
      return access != Access.IN;
    }

    /** For memory that a further argument names. */
    Operand and(Operand other) {
      // A read-only view of memory that is also written cannot take the results.
      Region writable = region.isReadOnly() ? other.region : region;
      Access both = access == other.access ? access : Access.IN_OUT;
      return new Operand(writable, both, argument, stride, constant && other.constant, share);
    }

    Operand with(Protocol.@Nullable Share share) {
      return new Operand(region, access, argument, stride, constant, share, written);
    }

    Operand writing(Protocol.Written written) {
      return new Operand(region, access, argument, stride, constant, share, written);
    }
  }

  /** A message about one operand. */
  String about(Operand operand, @Nullable String fault) {
    return callee == null ? where + ": " + fault : callee.about(operand.argument, fault);
  }

  /** Throws if it would read what a failed call has left. */
  void checkInputs() {
    for (Operand operand : operands) {
      Allocation allocation = operand.region.allocation();
      try {
        if (allocation != null
            && allocation.damage.exists()
            && operand.reads()
            && !isCopyTo(operand)) {
          forEachStretch(operand.region, allocation.damage::check);
        }
      } catch (IllegalStateException e) {
        throw new IllegalStateException(about(operand, e.getMessage()), e.getCause());
      }
    }
  }

  /** Once its outputs have come back: throws what an item has thrown, which spoils them. */
  void checkItems() {
    try {
      if (java != null) {
        java.check();
      }
    } catch (Throwable thrown) {
      noteOutcome(thrown);
      throw thrown;
    }
  }

  /** The objects that it writes through a copy of them, if there are any. */
  @Nullable Pool writtenPool() {
    return java == null ? null : java.writtenPool();
  }

  /** Notes what has become of the device memory that it writes. */
  void noteOutcome(@Nullable Throwable failure) {
    for (Operand operand : operands) {
      Allocation allocation = operand.region.allocation();
      if (allocation != null && failure != null && operand.writes()) {
        forEachStretch(
            operand.region, (start, bytes) -> allocation.damage.spoil(start, bytes, failure));
      } else if (allocation != null
          && allocation.damage.exists()
          && (!operand.reads() || isCopyTo(operand))) {
        forEachStretch(operand.region, allocation.damage::mend);
      }
    }
  }

  private boolean isCopyTo(Operand operand) {
    return action instanceof Action.Copy && operand.writes();
  }

  /**
   * Gives the start and the bytes of all that it touches of a region: that, or a rectangle's rows.
   */
  private void forEachStretch(Region region, BiConsumer<Long, Long> stretch) {
    Protocol.Rect rect = action instanceof Action.Copy copy ? copy.rect() : null;
    if (rect == null) {
      stretch.accept(region.start, region.bytes);
      return;
    }
    long[] origin = rect.origin();
    long[] size = rect.size();
    for (long row = 0; row < size[1] * size[2]; row++) {
      long line = (origin[2] + row / size[1]) * rect.within()[1] + origin[1] + row % size[1];
      stretch.accept(region.start + line * rect.within()[0] + origin[0], size[0]);
    }
  }
}
