package io.kernelbind.tests.random;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.SplittableRandom;

/** Programs with local arrays and barriers, and with items that fail beside those. */
final class GroupPrograms extends Family {
  private static final String HELPERS =
      """
      static int exchange(int[] tile, int mine, int other) {
        tile[Item.localId(0)] = mine;
        Item.barrier();
        int theirs = tile[other];
        Item.barrier();
        return theirs;
      }
      static int total(int[] tile, int mine, int factor) {
        int me = Item.localId(0);
        tile[me] = mine;
        for (int half = Item.localSize(0) / 2; half > 0; half /= 2) {
          Item.barrier();
          if (me < half) tile[me] += factor * tile[me + half];
        }
        return exchange(tile, tile[me], 0);
      }
      """;
  private static final String KERNEL =
      """
      @KernelMethod
      public static void group%d(int[] ints, long[] out, int n, int bad) {
        int id = Item.globalId(0), me = Item.localId(0), size = Item.localSize(0), x = ints[id];
        int[] tile = Item.local(int[].class, %s);
        double[] wide = Item.local(double[].class, size);
        long h = 0; `+int x` `+final int me` `+final same n`
        `TOGETHER 4`
        out[id] = h * 31 + x;
      }
      """;

  GroupPrograms() {
    super(4, true);
  }

  @Override
  String members(List<Long> seeds) {
    return HELPERS + seeds.stream().map(GroupPrograms::kernel).collect(joining());
  }

  private static String kernel(long seed) {
    return new Author(seed, List.of()).write(KERNEL.formatted(seed, seed % 3 == 0 ? "8" : "size"));
  }

  @Override
  void compare(long seed, Comparison comparison) {
    SplittableRandom random = new SplittableRandom(seed);
    int size = seed % 2 == 0 ? 4 : 8;
    Grid grid = new Grid(2 * size, 1, size, 0);
    for (int i = 0; i < 8; i++) {
      long data = random.nextLong();
      int n = i;
      int bad = i % 2 == (i / 4) ? -1 : random.nextInt(grid.width());
      comparison.call(
          "group" + seed,
          grid,
          () -> new Object[] {new World(data, grid.width()).ints, new long[grid.width()], n, bad});
    }
  }
}
