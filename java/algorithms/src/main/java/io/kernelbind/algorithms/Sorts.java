package io.kernelbind.algorithms;

import io.kernelbind.DeviceArray;
import io.kernelbind.Range;
import io.kernelbind.Source;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** A radix sort of each row from the lowest byte up, to scratch arrays and back. */
final class Sorts {
  @Source(resource = "sort.cl")
  interface Scatter extends Kernels {
    void scatter(
        Range range,
        Object keys,
        long n,
        long span,
        int shift,
        Object table,
        Object sortedKeys,
        Object values,
        Object sortedValues,
        Object status);
  }

  /** Three launches for each byte. */
  @Source(resource = "sort.cl")
  interface Counted extends Scatter {
    void count(Range range, Object keys, long n, long span, int shift, Object table);

    void scanLines(Range range, int groups, Object table);

    void scanShortLines(Range range, int groups, Object table);
  }

  /** One launch for each byte, and one before them all. */
  @Source(resource = "sort.cl")
  interface Swept extends Scatter {
    void countAll(
        Range range,
        Object keys,
        long n,
        long span,
        DeviceArray<long[]> board,
        Object table,
        Object status,
        int words);
  }

  private static final int DIGITS = 256;
  private static final int NVIDIA_TILE_BYTES = 32 << 10;
  private static final int COUNTING_GROUPS_PER_UNIT = 4;
  private static final int LEAST_COUNTED = 8192;

  /** A sweep counts in 30 bits, and pads its last tile. */
  private static final long MOST_SWEPT = (1 << 30) - (1 << 16);

  /** Where the keys and the values are before each pass. */
  private record Sides(IntFunction<Object> keys, IntFunction<Object> values) {
    void scatter(Scatter it, Shape.Grid grid, long n, int pass, Object table, Object status) {
      it.scatter(
          grid.range(),
          keys.apply(pass),
          n,
          grid.span(),
          8 * pass,
          table,
          keys.apply(pass + 1),
          values.apply(pass),
          values.apply(pass + 1),
          status);
    }
  }

  private final Programs programs;

  Sorts(Programs programs) {
    this.programs = programs;
  }

  void sort(Operand keys, @Nullable Operand values) {
    try (var spareKeys = programs.scratch(keys.element(), keys.length());
        var spare = values == null ? null : programs.scratch(values.element(), keys.length())) {
      var sides =
          new Sides(
              pass -> pass % 2 == 0 ? keys.array() : spareKeys,
              pass ->
                  values == null || spare == null
                      ? Kernels.NONE
                      : pass % 2 == 0 ? values.array() : spare);
      // A sweep counts all digits at once, and a byte has only one.
      boolean suitsSweep =
          keys.rows() == 1 && keys.length() <= MOST_SWEPT && keys.element().bytes > 1;
      if (programs.mayWait && suitsSweep) {
        swept(keys, values, sides);
      } else {
        counted(keys, values, sides);
      }
    }
  }

  private void swept(Operand keys, @Nullable Operand values, Sides sides) {
    long n = keys.length();
    int passes = passes(keys);
    int tile = tile(keys, values);
    int tiles = (int) Shape.ceilDiv(n, tile);
    var each = new Shape.Grid(tiles, tile, programs.shape.range(tiles));
    Shape.Grid all = programs.grid(keys, COUNTING_GROUPS_PER_UNIT, LEAST_COUNTED);
    int words = DIGITS * tiles;
    try (var table = programs.scratch(Element.LONG, (long) DIGITS * passes);
        var status = programs.scratch(Element.INT, 2L * words)) {
      batch(
          Swept.class,
          keys,
          values,
          it -> {
            programs.zeros.lend(
                table.length() + 1,
                board ->
                    it.countAll(
                        all.range(),
                        keys.array(),
                        n,
                        all.span(),
                        board.words,
                        table,
                        status,
                        words));
            for (int pass = 0; pass < passes; pass++) {
              sides.scatter(it, each, n, pass, table, status);
            }
          });
    }
  }

  private void counted(Operand keys, @Nullable Operand values, Sides sides) {
    Shape shape = programs.shape;
    long n = keys.row();
    long lines = DIGITS * keys.rows();
    int tile = tile(keys, values);
    Shape.Grid grid = programs.grid(keys, shape == Shape.CPU ? 2 : 32, tile);
    try (var table = programs.scratch(Element.LONG, lines * (grid.groups() + 1))) {
      batch(
          Counted.class,
          keys,
          values,
          it -> {
            for (int pass = 0; pass < passes(keys); pass++) {
              it.count(grid.range(), sides.keys.apply(pass), n, grid.span(), 8 * pass, table);
              if (grid.groups() > 16) {
                it.scanLines(shape.range(lines), grid.groups(), table);
              } else {
                it.scanShortLines(programs.items(lines), grid.groups(), table);
              }
              sides.scatter(it, grid, n, pass, table, Kernels.NONE);
            }
          });
    }
  }

  /** A second pass over bytes only brings them back. */
  private static int passes(Operand keys) {
    return Math.max(2, keys.element().bytes);
  }

  private int tile(Operand keys, @Nullable Operand values) {
    int widest = Math.max(keys.element().key().bytes, values == null ? 0 : values.element().bytes);
    // Each row pads its last tile.
    boolean isLong = keys.rows() == 1 || keys.row() >= 1 << 15;
    return programs.shape == Shape.NVIDIA && isLong ? NVIDIA_TILE_BYTES / widest : 2048;
  }

  private <B extends Scatter> void batch(
      Class<B> type, Operand keys, @Nullable Operand values, Consumer<B> calls) {
    boolean swept = type == Swept.class;
    List<Object> defines =
        List.of(
            "TILE", tile(keys, values),
            "ONE_PASS", swept ? 1 : 0,
            "PASSES", passes(keys),
            "V", values == null ? "uint" : values.element().inC,
            "VALUE_BYTES", values == null ? 0 : values.element().bytes);
    // Three groups then fit on a compute unit, or two. Left alone, the compiler makes room for one.
    int registers = swept && values == null ? 80 : 128;
    programs.with(
        type,
        keys,
        defines,
        bare ->
            Programs.defined(
                programs.shape == Shape.NVIDIA
                    ? bare.option("-cl-nv-maxrregcount=" + registers)
                    : bare,
                defines),
        it -> {
          programs.device.batch(() -> calls.accept(it));
          return it;
        });
  }
}
