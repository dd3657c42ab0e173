package io.kernelbind.tests.random;

import static io.kernelbind.tests.random.IndexPrograms.counting;
import static java.util.stream.Collectors.joining;

import io.kernelbind.Device;
import io.kernelbind.testing.Budgets;
import java.util.List;
import java.util.SplittableRandom;

/**
 * Programs whose arrays do not fit the budget. The compiler must find all that each piece touches,
 * or else the call must be refused.
 */
final class SplitPrograms extends Family {
  private static final int STEPS = 512;
  private static final String KERNEL =
      """
      @KernelMethod
      public static void near%d(int[] a, int[] b, int[] out, int n, int m, int k) {
        int %s, sum = 0; `+fixed far i` `+fixed little j`
        `NEAR 3`
        out[%s] = sum;
      }
      """;

  SplitPrograms() {
    super(8, false);
  }

  private static boolean isPlane(long seed) {
    return seed % 4 == 3;
  }

  @Override
  String members(List<Long> seeds) {
    return seeds.stream().map(SplitPrograms::kernel).collect(joining());
  }

  private static String kernel(long seed) {
    String text =
        isPlane(seed)
            ? KERNEL.formatted(seed, "i = Item.globalId(1), j = Item.globalId(0)", "8 * i + j")
            : KERNEL.formatted(seed, "i = Item.globalId(0), j = 1", "8 * i");
    return new Author(seed, List.of()).write(text);
  }

  @Override
  void compare(long seed, Comparison comparison) {
    SplittableRandom random = new SplittableRandom(seed);
    Grid grid =
        isPlane(seed) ? new Grid(2, STEPS, 2, 0) : new Grid(STEPS, 1, 2, seed % 4 == 2 ? 20 : 0);
    String kernel = "near" + seed;
    Device device = Device.best();
    for (int i = 0; i < 4; i++) {
      int[] sizes = random.ints(3, 1, 5).toArray();
      int a = STEPS * (i == 0 ? 1 : i * sizes[2]) + random.nextInt(20 * i + 1);
      int b = STEPS * (sizes[2] + 1) + 8;
      int out = 8 * (STEPS + grid.offset());
      try {
        // There is room for a and b, which go in pieces all the same wherever they seem able to.
        device.setMemoryBudget(Integer.BYTES * (a + b + out / 4L));
        comparison.call(
            kernel,
            grid,
            () ->
                new Object[] {
                  counting(a), counting(b), counting(out), sizes[0], sizes[1], sizes[2]
                });
      } catch (Reference.TooLong | Comparison.OverBudget e) {
        // It has not been compared, and so is not among the calls that are counted.
      } finally {
        Budgets.unset(device);
      }
    }
  }
}
