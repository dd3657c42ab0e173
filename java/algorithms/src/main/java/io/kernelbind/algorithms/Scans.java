package io.kernelbind.algorithms;

import io.kernelbind.DeviceArray;
import io.kernelbind.Range;
import io.kernelbind.Source;
import java.util.List;

/** Prefix sums of an array or of its rows: in two passes, or in one where work-groups may wait. */
final class Scans {
  @Source(resource = "scan.cl")
  interface TwoPasses extends Kernels {
    void sumSpans(Range range, Object x, long n, long span, Object sums);

    void scanSpans(Range range, Object x, long n, long span, Object sums, int exclusive);
  }

  @Source(resource = "scan.cl")
  interface OnePass extends Kernels {
    void scanOnce(
        Range range, Object x, long n, DeviceArray<long[]> board, int mark, int exclusive);
  }

  @Source(resource = "row-scan.cl")
  interface InRows extends Kernels {
    void sumTails(Range range, Object x, long n, long span, int length, Object tails);

    void scanRows(
        Range range, Object x, long n, long span, int length, Object tails, int exclusive);
  }

  private static final int NVIDIA_TILE_BYTES = 32 << 10;

  private final Programs programs;

  Scans(Programs programs) {
    this.programs = programs;
  }

  void scan(Operand given, boolean exclusive) {
    // Only unsigned sums wrap in C.
    Operand x = given.unsigned();
    int flag = exclusive ? 1 : 0;
    int tile = (programs.shape == Shape.NVIDIA ? NVIDIA_TILE_BYTES : 16 << 10) / x.element().bytes;
    if (x.length() == 0) {
      return;
    } else if (x.rows() > 1) {
      inRows(x, flag);
    } else if (programs.mayWait) {
      inOnePass(x, tile, flag);
    } else {
      inTwoPasses(x, tile, flag);
    }
  }

  private void inOnePass(Operand x, int tile, int exclusive) {
    long tiles = Shape.ceilDiv(x.length(), tile);
    Range range = programs.shape.range(tiles);
    programs.run(
        OnePass.class,
        x,
        List.of("TILE", tile, "ONE_PASS", 1),
        pass ->
            programs.marked.lend(
                tiles * x.element().key().bytes / 4,
                board ->
                    pass.scanOnce(
                        range, x.array(), x.length(), board.words, board.mark, exclusive)));
  }

  private void inTwoPasses(Operand x, int tile, int exclusive) {
    Shape.Grid grid = programs.grid(x, 8, tile);
    try (var sums = programs.scratch(x.element(), grid.groups())) {
      programs.batch(
          TwoPasses.class,
          x,
          List.of("TILE", tile, "ONE_PASS", 0),
          passes -> {
            passes.sumSpans(grid.range(), x.array(), x.length(), grid.span(), sums);
            passes.scanSpans(grid.range(), x.array(), x.length(), grid.span(), sums, exclusive);
          });
    }
  }

  private void inRows(Operand x, int exclusive) {
    Shape.Grid grid = programs.grid(x.inRowsOf(x.length()), 16, 0);
    int row = (int) x.row();
    try (var tails = programs.scratch(x.element(), grid.groups())) {
      programs.batch(
          InRows.class,
          x,
          List.of(),
          it -> {
            it.sumTails(grid.range(), x.array(), x.length(), grid.span(), row, tails);
            it.scanRows(grid.range(), x.array(), x.length(), grid.span(), row, tails, exclusive);
          });
    }
  }
}
