package io.kernelbind.algorithms;

import io.kernelbind.Arg;
import io.kernelbind.Binding;
import io.kernelbind.Range;
import io.kernelbind.Source;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A radix sort from the lowest byte up, to scratch arrays and back. */
final class Sorts {
  @Source(resource = "sort.cl")
  interface Pass extends Binding {
    void count(Range range, Object keys, long n, long span, int shift, Object table);

    void scanRows(Range range, int groups, Object table);

    void scatter(
        Range range,
        Object keys,
        long n,
        long span,
        int shift,
        Object table,
        Object sortedKeys,
        Object values,
        Object sortedValues);
  }

  private static final int DIGITS = 256;

  private final Programs programs;

  Sorts(Programs programs) {
    this.programs = programs;
  }

  void sort(Operand keys, @Nullable Operand values) {
    long n = keys.length();
    if (n < 2) {
      return;
    }
    Shape shape = programs.shape;
    int valueBytes = values == null ? 0 : values.element().bytes;
    int tile =
        shape == Shape.NVIDIA ? (32 << 10) / Math.max(keys.element().bytes, valueBytes) : 2048;
    Shape.Grid grid = shape.grid(programs.device, keys, shape == Shape.CPU ? 2 : 32, tile);
    List<String> defines =
        List.of(
            "TILE",
            "" + tile,
            "V",
            values == null ? "uint" : values.element().inC,
            "VALUE_BYTES",
            "" + valueBytes);
    try (var table = programs.scratch(Element.LONG, DIGITS * (grid.groups() + 1L));
        var spareKeys = programs.scratch(keys.element(), n);
        var spareValues = values == null ? null : programs.scratch(values.element(), n)) {
      List<Object> keysAt = List.of(keys.array(), spareKeys);
      List<Object> valuesAt =
          values == null || spareValues == null
              ? List.of(Arg.none(), Arg.none())
              : List.of(values.array(), spareValues);
      programs.batch(
          Pass.class,
          keys,
          defines,
          pass -> {
            for (int i = 0; i < keys.element().bytes; i++) {
              int from = i % 2;
              int to = 1 - from;
              pass.count(grid.range(), keysAt.get(from), n, grid.span(), 8 * i, table);
              pass.scanRows(shape.range(DIGITS), grid.groups(), table);
              pass.scatter(
                  grid.range(),
                  keysAt.get(from),
                  n,
                  grid.span(),
                  8 * i,
                  table,
                  keysAt.get(to),
                  valuesAt.get(from),
                  valuesAt.get(to));
            }
          });
    }
  }
}
