package io.kernelbind.algorithms;

import io.kernelbind.Arg;
import io.kernelbind.DeviceArray;
import io.kernelbind.Range;
import io.kernelbind.Source;
import java.lang.reflect.Array;
import java.util.List;

/** Sums and extremes by key. */
final class Groups {
  enum Kind {
    SUM,
    MIN,
    MAX
  }

  @Source(resource = "by-key.cl")
  interface ByKey extends Kernels {
    void findPeaks(
        Range range, Object keys, Object x, long n, long span, int count, long flip, Object board);

    void gatherWords(
        Range range, Object keys, Object x, long n, long span, int count, long flip, Object board);

    void finish(Range range, int count, long flip, Object board, Object results, Arg stray);
  }

  /** {@code words} is the length of its board. */
  private record Call(
      Kind kind, Operand keys, Operand values, int count, long words, DeviceArray<?> results) {
    long flip() {
      return kind == Kind.MIN ? -1 : 0;
    }
  }

  private static final int GROUPS_PER_UNIT = 8;

  private final Programs programs;

  Groups(Programs programs) {
    this.programs = programs;
  }

  Object reduce(Kind kind, Operand keys, Operand values, int count) {
    values.requireAsLongAs(keys);
    if (keys.element().isFloating()) {
      throw keys.invalid("must hold integers, and holds " + keys.element().inC + "s");
    }
    if (count < 0) {
      throw keys.invalid("must be from 0 to count - 1, and count is " + count);
    }
    Element element = values.element();
    Element type = kind == Kind.SUM ? element.sum() : element;
    List<Object> defines =
        List.of("K", keys.element().inC, "A", type.inC, "SUMS", kind == Kind.SUM ? 1 : 0);
    long words = count * (1L + (kind == Kind.SUM ? sumWords(element) : 1)) + 1;
    long bytes = Integer.BYTES * words + (long) count * type.bytes;
    programs.requireRoom(keys, bytes);
    long longs = Shape.ceilDiv(words, 2);
    return programs.reserving(
        bytes + keys.bytes() + values.bytes(),
        () ->
            Results.from(
                values,
                programs.scratch(type, count),
                results -> fill(new Call(kind, keys, values, count, longs, results), defines)));
  }

  private DeviceArray<?> fill(Call call, List<Object> defines) {
    int stray =
        programs.with(ByKey.class, call.values, defines, it -> it.atOnce(() -> run(it, call)));
    if (stray != 0) {
      throw outOfRange(call.keys, call.count, Integer.toUnsignedLong(~stray));
    }
    return call.results;
  }

  /** Returns the complement of the first index whose key is out of range, or 0. */
  private int run(ByKey it, Call call) {
    int[] stray = {0};
    Range range = programs.items(call.count + 1L);
    programs.zeros.lend(
        call.words,
        board ->
            programs.device.batch(
                () -> {
                  gather(it, call, board.words);
                  it.finish(
                      range,
                      call.count,
                      call.flip(),
                      board.words,
                      call.results,
                      Arg.uninitialized(stray));
                }));
    return stray[0];
  }

  private void gather(ByKey it, Call call, DeviceArray<?> board) {
    Operand x = call.values;
    long n = x.length();
    if (n == 0) {
      return;
    }
    Object keys = call.keys.array();
    Shape.Grid grid = programs.grid(x, GROUPS_PER_UNIT, 0);
    if (call.kind != Kind.SUM || x.element().isFloating()) {
      it.findPeaks(grid.range(), keys, x.array(), n, grid.span(), call.count, call.flip(), board);
    }
    if (call.kind == Kind.SUM || x.element().bytes == 8) {
      it.gatherWords(grid.range(), keys, x.array(), n, grid.span(), call.count, call.flip(), board);
    }
  }

  /** As {@code WORDS} in {@code fixed.h}. */
  private static int sumWords(Element element) {
    return element == Element.DOUBLE ? 5 : element == Element.FLOAT ? 4 : 2;
  }

  /** The kernels tell no indices apart from 2^32 - 2 on. */
  private IllegalArgumentException outOfRange(Operand keys, int count, long index) {
    String rule = "must be from 0 to %s, since count is %s, and ".formatted(count - 1, count);
    if (index == 0xFFFF_FFFEL) {
      return keys.invalid(rule + "one from index " + index + " on is not");
    }
    Object key =
        keys.array() instanceof DeviceArray<?> on
            ? Array.get(on.slice(index, 1).read(), 0)
            : Array.get(keys.array(), (int) index);
    long value = key instanceof Character letter ? letter : ((Number) key).longValue();
    Element element = keys.element();
    String shown =
        element.isSigned()
            ? Long.toString(value)
            : Long.toUnsignedString(value & (-1L >>> (64 - 8 * element.bytes)));
    String remedy =
        value < 0 && element.isSigned() && element.bytes < 4
            ? "; unsigned() reads it with no sign"
            : "";
    return keys.invalid(rule + "that at index " + index + " is " + shown + remedy);
  }
}
