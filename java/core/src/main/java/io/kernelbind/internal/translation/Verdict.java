package io.kernelbind.internal.translation;

import static io.kernelbind.internal.Checks.invalid;

import io.kernelbind.internal.jni.Dialogue.Input;
import io.kernelbind.internal.jni.Dialogue.Role;
import io.kernelbind.internal.jni.Native;
import io.kernelbind.internal.jni.Protocol;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a variant's guard says of one call. The compiler's {@code guard.rs} describes the numbers.
 */
public final class Verdict {
  private static final int LAUNCH = 12;
  private static final int SPAN = 8;

  private final List<Input> inputs;
  private final Protocol.Range range;
  private final long[] numbers;
  private final long[] answer;

  /** {@code where} begins any message. */
  public Verdict(Gathering gathering, Protocol.Range range, long largestGroup, String where) {
    this.inputs = gathering.variant.translation.inputs();
    this.range = range;
    this.numbers = new long[LAUNCH + inputs.size()];
    numbers[0] = range.dimensions();
    numbers[1] = range.roundedUp() ? 1 : 0;
    numbers[2] = largestGroup;
    for (int dimension = 0; dimension < 3; dimension++) {
      long local = range.local() == null ? 0 : range.local()[dimension];
      long spare = !range.roundedUp() ? 0 : local > 0 ? local : largestGroup;
      if (Math.max(range.global()[dimension], local)
          > Integer.MAX_VALUE - spare - range.offset()[dimension]) {
        throw invalid("%s: the range has ids that no int holds; make several calls", where);
      }
      numbers[3 + dimension] = range.global()[dimension];
      numbers[6 + dimension] = local;
      numbers[9 + dimension] = range.offset()[dimension];
    }
    for (int index = 0; index < inputs.size(); index++) {
      Input input = inputs.get(index);
      numbers[LAUNCH + index] = gathering.number(input);
      boolean isRows = gathering.isRows(input);
      long elements =
          isRows
              ? gathering.region(input).bytes / input.bytes()
              : input.role() == Role.LENGTH ? number(index) : 0;
      if (elements > Integer.MAX_VALUE) {
        throw invalid(
            "%s: '%s' counts more elements than an int can; pass less at a time",
            where, input.name());
      }
    }
    Verdict latest = gathering.variant.latest;
    if (latest != null && Arrays.equals(latest.numbers, numbers)) {
      this.answer = latest.answer;
    } else {
      this.answer = Native.judge(gathering.variant.translation.guard(), numbers);
      gathering.variant.latest = this;
    }
  }

  /** Whether no check that the proven kernel lacks can fail. */
  public boolean holds() {
    return answer[0] != 0;
  }

  /** About how many operations one step of the last dimension takes at most, or zero. */
  public long stepCost() {
    double cost = answer[1];
    for (int dimension = 0; dimension < range.dimensions() - 1; dimension++) {
      cost *= (double) range.global()[dimension];
    }
    return (long) cost;
  }

  public long number(int input) {
    return numbers[LAUNCH + input];
  }

  /** The size of the range's last dimension. */
  public long steps() {
    return range.global()[(int) range.dimensions() - 1];
  }

  private int spanOf(int input) {
    for (int at = 2; at < answer.length; at += SPAN) {
      if (answer[at] == input) {
        return at;
      }
    }
    return -1;
  }

  /** The most elements that a local array can have. */
  public long highest(int input) {
    return answer[spanOf(input) + 1];
  }

  /**
   * The part of an array of so many bytes that may be written, or null if all of it is, unless an
   * item fails.
   */
  public Protocol.@Nullable Written written(int input, long bytes) {
    int at = spanOf(input);
    long size = inputs.get(input).bytes();
    long start = at < 0 ? 0 : Math.max(0, answer[at + 5] * size);
    long end = at < 0 ? 0 : Math.min(bytes, (answer[at + 6] + 1) * size);
    if (start >= end) {
      return new Protocol.Written(0, bytes, true);
    }
    boolean isSparse = answer[at + 7] == 0;
    return end - start < bytes || isSparse ? new Protocol.Written(start, end, isSparse) : null;
  }

  /** What each step touches of an array, or null if that does not follow from its id. */
  public Protocol.@Nullable Share share(int input) {
    int at = spanOf(input);
    long slope = at < 0 || inputs.get(input).role() != Role.BUFFER ? 0 : answer[at + 2];
    if (slope <= 0) {
      return null;
    }
    long offset = range.offset()[(int) range.dimensions() - 1];
    long first = offset + Math.floorDiv(answer[at + 3], slope);
    long last = offset + Math.floorDiv(answer[at + 4], slope);
    long margin = Math.max(0, Math.floorDiv(first + last, 2));
    long halo = Math.max(Math.abs(margin - first), Math.abs(last - margin));
    // The items that a range is rounded up by belong to its last piece, which then takes the rest.
    long beyond = answer[at + 1] / slope + 1 - (margin + halo + steps());
    long bytes = slope * inputs.get(input).bytes();
    return new Protocol.Share(bytes, halo, margin, Math.max(0, beyond));
  }
}
