package io.kernelbind.tests.random;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * Programs whose checks the compiler may remove or hoist. Each is a kernel of its own, and is
 * called with arrays that are just long enough, and one element shorter.
 */
final class IndexPrograms extends Family {
  private static final int LONGEST = 512;
  private static final int TRIES = 24;
  private static final String KERNEL =
      """
      @KernelMethod
      public static void walk%d(int[] a, int[] b, int[][] rows, int[] out, int n, int m, int k) {
        int i = Item.globalId(0), sum = 0; `+fixed position i` `+fixed position i`
        `+final small arrays`
        %s
        `WALK 3`
        out[%s] = sum;
      }
      """;

  IndexPrograms() {
    super(8, false);
  }

  private static boolean isPlane(long seed) {
    return seed % 4 == 0;
  }

  @Override
  String members(List<Long> seeds) {
    return "static final int[] TABLE = {3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8};\n"
        + seeds.stream().map(IndexPrograms::kernel).collect(joining());
  }

  private static String kernel(long seed) {
    String second = isPlane(seed) ? "Item.globalId(1)" : seed % 8 == 1 ? "Item.localId(0)" : "i";
    String declared = "int j = " + second + "; `+fixed position j`";
    String own = isPlane(seed) ? "j * Item.globalSize(0) + i" : "i";
    return new Author(seed, List.of()).write(KERNEL.formatted(seed, declared, own));
  }

  @Override
  void compare(long seed, Comparison comparison) {
    SplittableRandom random = new SplittableRandom(seed);
    String kernel = "walk" + seed;
    for (int i = 0; i < TRIES; i++) {
      // A driver may build a kernel again for another size of group, or for having an offset.
      int offset = seed % 8 == 3 ? random.nextInt(1, 4) : 0;
      Grid grid =
          new Grid(2 * random.nextInt(1, 5), isPlane(seed) ? random.nextInt(2, 4) : 1, 2, offset);
      int[] sizes = {size(random, grid), size(random, grid), size(random, grid)};
      int tight = random.nextInt(5);
      IntFunction<Object[]> arguments = length -> arguments(grid, sizes, tight, length);
      try {
        int least = leastLength(comparison.reference, kernel, grid, arguments);
        for (int length : new int[] {least, Math.max(least - 1, 0)}) {
          comparison.call(kernel, grid, () -> arguments.apply(length));
        }
      } catch (Reference.TooLong e) {
        // The device would take as long, so it is not asked.
      }
    }
  }

  private static int size(SplittableRandom random, Grid grid) {
    return switch (random.nextInt(8)) {
      case 0 -> (int) Awkward.integer(random);
      case 1 -> random.nextInt(-3, 1);
      case 2 -> grid.width();
      default -> random.nextInt(1, 7);
    };
  }

  /** A length at which no item fails, while one does at the next below. Or else the longest. */
  private static int leastLength(
      Reference reference, String kernel, Grid grid, IntFunction<Object[]> arguments) {
    if (!reference.run(kernel, grid, arguments.apply(LONGEST)).isEmpty()) {
      return LONGEST;
    }
    int fails = -1;
    int passes = LONGEST;
    while (passes - fails > 1) {
      int middle = Math.min((fails + passes) / 2, 2 * fails + 4);
      if (reference.run(kernel, grid, arguments.apply(middle)).isEmpty()) {
        passes = middle;
      } else {
        fails = middle;
      }
    }
    return passes;
  }

  /** The length is that of a, of b, or of both. */
  private static Object[] arguments(Grid grid, int[] sizes, int tight, int length) {
    return new Object[] {
      counting(tight == 0 ? LONGEST : length),
      counting(tight == 1 ? LONGEST : length),
      IntStream.range(0, 9)
          .mapToObj(i -> counting(tight == 2 ? 7 + i % 3 : 8))
          .toArray(int[][]::new),
      counting(grid.width() * grid.height() + grid.offset() + tight % 2),
      sizes[0],
      sizes[1],
      sizes[2]
    };
  }

  static int[] counting(int length) {
    return IntStream.range(0, length).map(i -> 11 * i + 100).toArray();
  }
}
