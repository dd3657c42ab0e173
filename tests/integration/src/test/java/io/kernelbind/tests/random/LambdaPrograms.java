package io.kernelbind.tests.random;

import static java.util.stream.Collectors.joining;

import io.kernelbind.tests.random.Specimens.Holder;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The programs of {@link ValuePrograms} as lambdas, in every {@link Loop} and with every {@link
 * Capture}. Some of their arrays are one and the same in one call, and not in the next.
 */
final class LambdaPrograms extends Family {
  /** Only every so many items run the program, so that a reduction can have runs to combine. */
  private static final List<Integer> STRIDES = List.of(1, 1, 97, 1, 1, 1, 97, 1, 4201, 1, 1);

  private static final List<String> DATA =
      Stream.of(
              List.of("World world"),
              ValuePrograms.SHARED,
              List.of("long[] twin", "long[][] lines", "Holder<long[]>[] held", "int[] again"))
          .flatMap(List::stream)
          .toList();
  private static final String PROGRAM =
      """
      public static final class P%d {
      %s
      static long value(int i, int j, int stride, int skipped, %s) {
        int number = i * %d + j, id = number / stride;
        if (number %% stride != 0 || (skipped >> id & 1) != 0) return number * 0x9e3779b97f4a7c15L;
        run(id, %s);
        return out[id];
      }
      %s
      }
      """;

  LambdaPrograms() {
    super(7, false);
  }

  /** The lists have lengths with no common factor, so that seeds in a row try every mixture. */
  private static <T> T pick(List<T> choices, long seed) {
    return choices.get(Math.floorMod(seed, choices.size()));
  }

  static Loop loop(long seed) {
    return pick(List.of(Loop.values()), seed);
  }

  static Capture capture(long seed) {
    return pick(List.of(Capture.values()), seed);
  }

  @Override
  String members(List<Long> seeds) {
    return seeds.stream().map(LambdaPrograms::program).collect(joining());
  }

  private static String program(long seed) {
    return PROGRAM.formatted(
        seed,
        new Author(~seed, after("int id")).write("`MEMBERS 2`"),
        String.join(", ", DATA),
        loop(seed).width,
        DATA.stream().map(it -> it.replaceAll(".* ", "")).collect(joining(", ")),
        capture(seed).members(loop(seed), after("int stride", "int skipped")));
  }

  private static List<String> after(String... first) {
    return Stream.concat(Stream.of(first), DATA.stream()).toList();
  }

  /** If items fail, the others run without them, and then the last of them alone. */
  @Override
  void compare(long seed, Comparison comparison) {
    int stride = pick(STRIDES, seed);
    Loop loop = loop(seed);
    int steps = ValuePrograms.ITEMS * stride / loop.width;
    for (int sharing = 0; sharing < 4; sharing++) {
      int way = sharing;
      Set<Integer> failing =
          comparison.call("P" + seed, loop, steps, () -> arguments(seed, way, stride, 0));
      int all = failing.stream().mapToInt(number -> 1 << (number / stride)).sum();
      for (int skipped : all == 0 ? new int[0] : new int[] {all, ~Integer.highestOneBit(all)}) {
        comparison.call("P" + seed, loop, steps, () -> arguments(seed, way, stride, skipped));
      }
    }
  }

  /** The bits of {@code sharing} say which arrays are reached twice. */
  private static Object[] arguments(long seed, int sharing, int stride, int skipped) {
    Object[] values = ValuePrograms.arguments(seed, seed + sharing, skipped);
    values[0] = stride;
    World world = (World) values[2];
    long[] out = (long[]) values[3 + ValuePrograms.SHARED.indexOf("long[] out")];
    long[] twin = (sharing & 1) == 0 ? out.clone() : out;
    long[] line = (sharing & 2) == 0 ? out.clone() : twin;
    long[] last = sharing == 3 ? line : new long[out.length + sharing];
    Object[] more = {
      twin,
      new long[][] {line, last, out.clone(), last},
      new Holder<?>[] {new Holder<>(last), new Holder<>(line)},
      sharing == 0 ? world.written.clone() : world.written
    };
    return Stream.concat(Stream.of(values), Stream.of(more)).toArray();
  }
}
