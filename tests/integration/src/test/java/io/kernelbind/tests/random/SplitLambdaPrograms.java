package io.kernelbind.tests.random;

import static io.kernelbind.tests.random.IndexPrograms.counting;
import static io.kernelbind.tests.random.LambdaPrograms.capture;
import static io.kernelbind.tests.random.LambdaPrograms.loop;
import static java.util.stream.Collectors.joining;

import io.kernelbind.Device;
import io.kernelbind.testing.Budgets;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** The programs of {@link SplitPrograms} as lambdas, which also reach arrays twice, and rows. */
final class SplitLambdaPrograms extends Family {
  private static final List<String> DATA =
      List.of(
          "int[] a, int[] b, int[] again, int[] out, int[] twin, int[][] rows, int n, int m, int k"
              .split(", "));
  private static final String VALUE =
      """
      static long value(int i, int j, %s) {
        int sum = 0; `+fixed far i` `+fixed little j`
        `NEAR 2`
        `REACH`
        return sum;
      }
      """;

  SplitLambdaPrograms() {
    super(7, false);
  }

  @Override
  String members(List<Long> seeds) {
    return seeds.stream().map(SplitLambdaPrograms::program).collect(joining());
  }

  /** Only a range's lambda may ask Item, and these loops are short without that. */
  private static String program(long seed) {
    String value = new Author(~seed, List.of()).write(VALUE.formatted(String.join(", ", DATA)));
    return "public static final class P%d {\n%s%s}\n"
        .formatted(
            seed,
            value.replaceAll("Item.groups\\(\\s*2\\)", "1"),
            capture(seed).members(loop(seed), DATA));
  }

  @Override
  void compare(long seed, Comparison comparison) {
    SplittableRandom random = new SplittableRandom(seed);
    int steps = random.nextInt(1100, 1500);
    Device device = Device.best();
    for (int i = 0; i < 4; i++) {
      int[] sizes = random.ints(3, 1, 5).toArray();
      int a = steps * (i == 0 ? 1 : i * sizes[2]) + random.nextInt(20 * i + 1);
      int b = steps * (sizes[2] + 1) + 8;
      int sharing = random.nextInt(4);
      try {
        // There is room for a, b and a reduction's parts, but not for all that is written.
        device.setMemoryBudget(Integer.BYTES * (2L * a + b + 12L * steps));
        comparison.call(
            "P" + seed, loop(seed), steps, () -> arguments(a, b, steps, sharing, sizes));
      } catch (Comparison.OverBudget e) {
        // It has not been compared, and so is not among the calls that are counted.
      } finally {
        Budgets.unset(device);
      }
    }
  }

  /** The bits of {@code sharing} say which arrays are reached twice. */
  private static Object[] arguments(int a, int b, int steps, int sharing, int[] sizes) {
    int[] read = counting(a);
    int[] out = counting(64 * steps);
    return new Object[] {
      read,
      counting(b),
      (sharing & 1) == 0 ? read.clone() : read,
      out,
      (sharing & 2) == 0 ? out.clone() : out,
      Stream.generate(() -> counting(64)).limit(steps).toArray(int[][]::new),
      sizes[0],
      sizes[1],
      sizes[2]
    };
  }
}
