package io.kernelbind.algorithms;

import io.kernelbind.DeviceArray;
import io.kernelbind.Range;
import io.kernelbind.Source;
import java.util.List;

/** Finds a few ranks of each row with no sort. Its methods only queue their calls. */
final class Searches {
  @Source(resource = "select.cl")
  interface Select extends Kernels {
    void countDigits(
        Range range, Object x, long n, long span, long flip, int shift, Object searches);

    void chooseDigits(Range range, int shift, long[] ranks, Object searches, int k, Object values);

    void countFirst(
        Range range, Object x, long n, long span, long flip, Object searches, Object found);

    void gatherFirst(
        Range range,
        Object x,
        long n,
        long span,
        long flip,
        Object searches,
        Object found,
        long k,
        Object keys,
        Object indices);
  }

  @Source(resource = "few.cl")
  interface Few extends Kernels {
    void greatest(
        Range range, Object x, long rows, int n, int k, int share, Object values, Object indices);
  }

  private static final int MOST_RANKS = 8;
  private static final int MOST_FEW = 64;
  private static final int GROUPS_PER_UNIT = 6;

  private final Programs programs;

  Searches(Programs programs) {
    this.programs = programs;
  }

  /** Otherwise a sort is quicker, or takes less memory. */
  static boolean suit(Operand x, long[] ranks) {
    return ranks.length <= MOST_RANKS && x.row() >= 1024L * ranks.length;
  }

  /** Whether one launch finds each row's k greatest. A work-group must get through a whole row. */
  static boolean areFew(Operand x, int k) {
    return k <= MOST_FEW && x.row() >= 4L * k && x.row() <= 1 << 16;
  }

  /** Gives each row's few greatest in order, or their indices. The other is a null pointer. */
  void few(Operand x, int k, Object values, Object indices) {
    int n = (int) x.row();
    int group = programs.shape.group;
    int team = Integer.highestOneBit(Math.max(4 * k - 1, n / 32));
    int share = Math.max(1, group == 1 ? (1 << 14) / n : group / team);
    Range range = programs.shape.range(Shape.ceilDiv(x.rows(), share));
    programs.run(
        Few.class,
        x,
        List.of("MOST", MOST_FEW),
        it -> it.greatest(range, x.array(), x.rows(), n, k, share, values, indices));
  }

  /** The elements at these places of each sorted row. */
  void atRanks(Operand x, long[] ranks, DeviceArray<?> values) {
    int targets = Integer.highestOneBit(2 * ranks.length - 1);
    try (var searches = searches(x, targets)) {
      programs.run(
          Select.class,
          x,
          List.of("TARGETS", targets),
          select -> search(select, x, 0, ranks, searches, values));
    }
  }

  /**
   * The flipped keys of each row's k greatest, and their indices unless those are a null pointer.
   * Equal keys are in the order of their indices.
   */
  void greatest(Operand x, long k, DeviceArray<?> keys, Object indices) {
    Shape.Grid grid = programs.grid(x, 32, 0);
    try (var searches = searches(x, 1);
        var found = programs.scratch(Element.LONG, x.rows() * grid.groups())) {
      programs.run(
          Select.class,
          x,
          List.of("TARGETS", 1),
          select -> {
            search(select, x, -1, new long[] {k - 1}, searches, Kernels.NONE);
            select.countFirst(grid.range(), x.array(), x.row(), grid.span(), -1, searches, found);
            select.gatherFirst(
                grid.range(),
                x.array(),
                x.row(),
                grid.span(),
                -1,
                searches,
                found,
                k,
                keys,
                indices);
          });
    }
  }

  private DeviceArray<?> searches(Operand x, int targets) {
    return programs.scratch(Element.LONG, x.rows() * (258L * targets + 1));
  }

  private void search(
      Select select, Operand x, long flip, long[] ranks, DeviceArray<?> searches, Object values) {
    Shape.Grid grid = programs.grid(x, GROUPS_PER_UNIT, 0);
    searches.fill(0L);
    for (int shift = 8 * x.element().bytes - 8; shift >= 0; shift -= 8) {
      select.countDigits(grid.range(), x.array(), x.row(), grid.span(), flip, shift, searches);
      select.chooseDigits(
          programs.shape.range(x.rows()), shift, ranks, searches, ranks.length, values);
    }
  }
}
