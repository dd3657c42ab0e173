package io.kernelbind.algorithms;

import io.kernelbind.Binding;
import io.kernelbind.DeviceArray;
import io.kernelbind.Range;
import io.kernelbind.Source;
import java.util.List;

/** Prefix sums: in two passes, or in one where a work-group may wait for another. */
final class Scans {
  @Source(resource = "scan.cl")
  interface TwoPasses extends Binding {
    void sumSpans(Range range, Object x, long n, long span, Object sums);

    void scanSpans(Range range, Object x, long n, long span, Object sums, int exclusive);
  }

  @Source(resource = "scan.cl")
  interface OnePass extends Binding {
    void scanOnce(Range range, Object x, long n, DeviceArray<long[]> sums, int exclusive);
  }

  private final Programs programs;
  private final long onePassFrom;

  Scans(Programs programs, long onePassFrom) {
    this.programs = programs;
    this.onePassFrom = onePassFrom;
  }

  void scan(Operand x, boolean exclusive) {
    if (x.length() == 0) {
      return;
    }
    Element element = x.element();

    int tile = (programs.shape == Shape.NVIDIA ? 32 << 10 : 16 << 10) / element.bytes;
    List<String> defines =
        List.of("TILE", "" + tile, "T", element.isFloating() ? element.inC : element.bitsInC());
    int flag = exclusive ? 1 : 0;
    if (x.length() >= onePassFrom) {
      long tiles = Shape.ceilDiv(x.length(), tile);
      try (var sums =
          programs.device.allocateUninitialized(long[].class, 1 + tiles * element.bytes / 4)) {
        programs.batch(
            OnePass.class,
            x,
            defines,
            pass -> {
              sums.fill(0L);
              pass.scanOnce(programs.shape.range(tiles), x.array(), x.length(), sums, flag);
            });
      }
    } else {
      Shape.Grid grid = programs.shape.grid(programs.device, x, 8, tile);
      try (var sums = programs.scratch(element, grid.groups())) {
        programs.batch(
            TwoPasses.class,
            x,
            defines,
            passes -> {
              passes.sumSpans(grid.range(), x.array(), x.length(), grid.span(), sums);
              passes.scanSpans(grid.range(), x.array(), x.length(), grid.span(), sums, flag);
            });
      }
    }
  }
}
