package io.kernelbind;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One command as a row of words, so that it takes one native call. Every number here has its twin
 * in the native library's decoder.
 */
@SuppressWarnings("EnumOrdinal") // The orders are shared with the native library.
final class Command {
  enum Kind {
    LAUNCH,
    WRITE,
    READ,
    FILL,
    COPY
  }

  private long[] words = new long[64];
  private int count;

  /** {@code traced} asks for a span for each step. */
  @SuppressWarnings("deprecation") // Java 17 has no threadId().
  Command(Kind kind, Settings settings, boolean traced) {
    add(settings.way())
        .add(settings.checked())
        .add(traced)
        .add(Thread.currentThread().getId())
        .add(kind.ordinal());
  }

  /** To be followed by the counted arguments, and then by the counted operands. */
  static Command launch(
      Settings settings, boolean traced, long binding, int kernel, long number, Range range) {
    var command = new Command(Kind.LAUNCH, settings, traced).add(binding).add(kernel).add(number);
    range.writeTo(command);
    return command;
  }

  Command add(long word) {
    if (count == words.length) {
      words = Arrays.copyOf(words, 2 * count);
    }
    words[count++] = word;
    return this;
  }

  Command add(boolean flag) {
    return add(flag ? 1 : 0);
  }

  Command bytes(byte[] bytes) {
    add(bytes.length);
    for (int start = 0; start < bytes.length; start += 8) {
      long word = 0;
      for (int at = Math.min(start + 8, bytes.length) - 1; at >= start; at--) {
        word = word << 8 | (bytes[at] & 0xFF);
      }
      add(word);
    }
    return this;
  }

  Command scalarArgument(long bits, int size) {
    return add(0).add(size).add(bits);
  }

  Command valueArgument(byte[] bytes) {
    return add(0).bytes(bytes);
  }

  Command localArgument(long bytes) {
    return add(1).add(bytes);
  }

  Command operandArgument(int operand) {
    return add(2).add(operand);
  }

  Command samplerArgument(Sampler sampler) {
    sampler.writeTo(add(3));
    return this;
  }

  /** The slot is null for a resident. */
  Command operand(Operand operand, Slots.@Nullable Slot slot, long identity) {
    add(operand.access.ordinal()).add(operand.argument).add(operand.stride).add(slot == null);
    return slot == null ? slice(operand.region) : region(slot, identity);
  }

  Command slice(Region resident) {
    return add(((Allocation) resident.base).key).add(resident.start).add(resident.bytes);
  }

  Command region(Slots.Slot slot, long identity) {
    Region region = slot.region;
    boolean copied = region.path == Region.Path.COPY;
    add(slot.index).add(copied ? 0 : region.start).add(region.bytes);
    if (region.path == Region.Path.ADDRESS) {
      return add(-1);
    }
    return add(region.element.ordinal()).add(copied || region.isWholeArray()).add(identity);
  }

  long @Nullable [] run(Slots slots) {
    return Spans.onOurClock(Native.run(words, count, slots.objects()));
  }

  long begin(Slots slots) {
    return Native.begin(words, count, slots.objects());
  }

  long queue(long job, Slots slots) {
    return Native.queue(job, words, count, slots.objects());
  }
}
