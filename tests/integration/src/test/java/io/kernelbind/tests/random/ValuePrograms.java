package io.kernelbind.tests.random;

import static java.util.stream.Collectors.joining;

import io.kernelbind.tests.random.Specimens.Pair;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Programs of every operator, statement and kind of object. One kernel chooses among many. */
final class ValuePrograms extends Family {
  static final int ITEMS = 16;
  private static final Grid GRID = new Grid(ITEMS, 1, 8, 0);
  static final List<String> SHARED =
      List.of(
          """
          boolean[] booleans, byte[] bytes, char[] chars, short[] shorts, int[] ints, long[] longs, \
          float[] floats, double[] doubles, Point[] points, Shape[] shapes, int[][] jagged, \
          float[][] grid, long[] out, byte[] outBytes, boolean[] outFlags, \
          float[][] outRows, Point[] outPoints, Pair[] outPairs, Shape[] outShapes, long[] totals\
          """
              .split(", "));

  ValuePrograms() {
    super(10, false);
  }

  /** The world comes as an Object, so that the build before the first call has little to do. */
  @Override
  String members(List<Long> seeds) {
    List<String> parameters =
        Stream.concat(Stream.of("int id", "World world"), SHARED.stream()).toList();
    String names = parameters.stream().map(it -> it.replaceAll(".* ", "")).collect(joining(", "));
    StringBuilder classes = new StringBuilder();
    StringBuilder calls = new StringBuilder();
    for (long seed : seeds) {
      String members = new Author(seed, parameters).write("`MEMBERS 3`");
      classes.append("static final class P%d {\n%s\n}\n".formatted(seed, members));
      calls.append("if (seed == %dL) P%d.run(%s);\n".formatted(seed, seed, names));
    }
    return """
    %s
    @KernelMethod
    public static void values(long seed, int skipped, Object data, %s) {
      int id = Item.globalId(0);
      if ((skipped >> id & 1) != 0 || !(data instanceof World world)) return;
      %s
    }
    """
        .formatted(classes, String.join(", ", SHARED), calls);
  }

  /** If items fail, the others run without them, and then each of them alone. */
  @Override
  void compare(long seed, Comparison comparison) {
    for (long data : new long[] {seed, ~seed}) {
      Set<Integer> failing = comparison.call("values", GRID, () -> arguments(seed, data, 0));
      if (!failing.isEmpty()) {
        int all = failing.stream().mapToInt(item -> 1 << item).sum();
        comparison.call("values", GRID, () -> arguments(seed, data, all));
        for (int item : failing) {
          comparison.call("values", GRID, () -> arguments(seed, data, ~(1 << item)));
        }
      }
    }
  }

  static Object[] arguments(long seed, long data, int skipped) {
    World in = new World(data, ITEMS);
    World out = new World(data + 1, ITEMS);
    return new Object[] {
      seed,
      skipped,
      new World(data + 2, 6 + ITEMS),
      in.booleans,
      in.bytes,
      in.chars,
      in.shorts,
      in.ints,
      in.longs,
      in.floats,
      in.doubles,
      in.points,
      in.shapes,
      IntStream.range(0, 5)
          .mapToObj(i -> Arrays.copyOfRange(in.ints, i, 2 * i + 4))
          .toArray(int[][]::new),
      rows(in.floats, 6),
      out.longs,
      out.bytes,
      out.booleans,
      rows(out.floats, ITEMS),
      out.points,
      Stream.of(in.points)
          .map(it -> new Pair((byte) it.x(), it, (float) it.y()))
          .toArray(Pair[]::new),
      out.shapes,
      new long[4]
    };
  }

  private static float[][] rows(float[] values, int count) {
    return IntStream.range(0, count)
        .mapToObj(i -> Arrays.copyOfRange(values, i, i + 5))
        .toArray(float[][]::new);
  }
}
