package io.kernelbind.algorithms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.kernelbind.Device;
import io.kernelbind.Scope;
import io.kernelbind.testing.Drivers;
import io.kernelbind.testing.FullOnly;
import io.kernelbind.testing.Jvm;
import io.kernelbind.testing.Scale;
import io.kernelbind.testing.Witnessed;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs the properties in each shape that the device can take. */
@Witnessed
class PropertiesTest {
  private static final Path OCLGRIND = Path.of("/usr/lib/oclgrind/liboclgrind-rt-icd.so");
  private static final int[] LENGTHS = {0, 1, 2, 255, 4096, 8193, 70_001, 150_000};

  /** Rows, and their length. */
  private static final int[][] TABLES = {
    {0, 5}, {9000, 1}, {3001, 3}, {70, 100}, {5, 2048}, {9, 2049}, {3, 40_003}
  };

  /** Elements, and keys. */
  private static final int[][] GROUPS = {
    {0, 2}, {9000, 1}, {40_000, 3}, {9000, 1000}, {20_000, 1025}, {5000, 100_000}
  };

  static Stream<Arguments> cases() {
    Shape own = Shape.of(Device.best());
    return Stream.of(Shape.CPU, Shape.GPU, own)
        .distinct()
        .flatMap(
            shape ->
                Stream.concat(
                        shape == own
                            ? Stream.of(Element.FLOAT, Element.UBYTE)
                            : Stream.of(Element.DOUBLE, Element.SHORT),
                        Stream.of(Element.values()).limit(Scale.of(0, Element.values().length)))
                    .distinct()
                    .map(element -> Arguments.of(shape, element)));
  }

  @ParameterizedTest
  @MethodSource("cases")
  void everyAlgorithmAgreesWithJava(Shape shape, Element element) {
    Device device = Device.best();
    assumeTrue(element != Element.DOUBLE || device.extensions().contains("cl_khr_fp64"));
    var random = new Random(7);
    System.setProperty("kernelbind.shape", shape == Shape.CPU ? "cpu" : "gpu");
    List<Consumer<Trial>> checks = new ArrayList<>();
    IntStream.concat(
            IntStream.of(LENGTHS),
            IntStream.generate(() -> random.nextInt(1 << random.nextInt(8, Scale.of(16, 19)))))
        .limit(Scale.of(12, 36))
        .forEach(length -> checks.add(trial -> new Properties(trial, length).checkAll()));
    for (int round = 0; round < Scale.of(1, 6); round++) {
      for (int[] it : TABLES) {
        checks.add(trial -> new RowProperties(trial, it[0], it[1]).checkAll());
      }
    }
    for (int round = 0; round < Scale.of(2, 6); round++) {
      for (int[] it : GROUPS) {
        checks.add(trial -> new KeyProperties(trial, it[0], it[1]).checkAll());
      }
    }
    // PoCL runs each group to its end on a thread of its own, so groups may wait there too.
    boolean mayWait = shape == Shape.NVIDIA || (shape == Shape.GPU && Drivers.isPocl(device));
    try (var plain = new Algorithms(new Engine(device, shape, false), false);
        var waiting = new Algorithms(new Engine(device, shape, mayWait), false)) {
      Inputs.Pattern[] patterns = Inputs.Pattern.values();
      for (Consumer<Trial> check : checks) {
        Inputs.Pattern pattern = patterns[random.nextInt(patterns.length)];
        Trial.run(random.nextBoolean() ? plain : waiting, device, element, pattern, random, check);
      }
    }
  }

  @Test
  void whatRunsInOnePassCrossesRowsOfTiles() {
    Device device = Device.best();
    assumeTrue(Shape.of(device) == Shape.NVIDIA || Drivers.isPocl(device));
    Shape shape = Shape.of(device) == Shape.NVIDIA ? Shape.NVIDIA : Shape.GPU;
    long[] x = new Random(2).longs(2_200_001).toArray();
    long[] expected = x.clone();
    Arrays.parallelPrefix(expected, Long::sum);
    try (var algorithms = new Algorithms(new Engine(device, shape, true), false);
        Scope scope = device.scope()) {
      algorithms.inclusiveScan(x);
      assertThat(Arrays.mismatch(x, expected)).isNegative();
      long[] few = algorithms.filter(scope.upload(x), "x -> x % 9 == 0").read();
      assertThat(Arrays.mismatch(few, LongStream.of(x).filter(it -> it % 9 == 0).toArray()))
          .isNegative();
    }
  }

  /** A team's members take every 256th element, so here 39 of them hold all the greatest. */
  @Test
  void theFewGreatestAreFoundWhereTheyCrowdTogether() {
    Device device = Device.best();
    int n = 1 << 16;
    int[] x = IntStream.range(0, 2 * n).map(i -> i % 256 < 39 ? i % n / 3 : -i % 5).toArray();
    int[] expected =
        IntStream.of(0, n)
            .flatMap(
                row ->
                    IntStream.range(0, n)
                        .boxed()
                        .sorted(Comparator.comparingInt(i -> -x[row + i]))
                        .limit(40)
                        .mapToInt(i -> i))
            .toArray();
    Shape shape = Shape.of(device) == Shape.NVIDIA ? Shape.NVIDIA : Shape.GPU;
    try (var algorithms = new Algorithms(new Engine(device, shape, false), false)) {
      assertThat(algorithms.byRow(n).argTopK(x, 40)).isEqualTo(expected);
    }
  }

  /** The inputs of the other properties add up exactly, in whatever order. */
  @Test
  void sumsThatAreRoundedGiveTheSameBitsEachTime() {
    var random = new Random(3);
    float[] x = new float[Scale.of(300_000, 3_000_000)];
    IntStream.range(0, x.length).forEach(i -> x[i] = (float) random.nextGaussian());
    int[] keys = random.ints(x.length, 0, 3000).map(key -> key % 2 * key).toArray();
    try (var algorithms = Algorithms.on(Device.best())) {
      Supplier<float[][]> results =
          () -> {
            float[] whole = x.clone();
            float[] rows = x.clone();
            algorithms.inclusiveScan(whole);
            algorithms.byRow(100_000).inclusiveScan(rows);
            return new float[][] {
              whole, rows, algorithms.sumByKey(keys, x, 3000), algorithms.byRow(100_000).sum(x)
            };
          };
      float[][] first = results.get();
      for (int round = 0; round < 5; round++) {
        assertThat(Arrays.deepEquals(results.get(), first)).isTrue();
      }
    }
  }

  /** Groups that wait read what others write meanwhile. One thread runs them in their order. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  @FullOnly
  @EnabledOnOs(OS.LINUX)
  void oclgrindFindsNoRaceAndNoBadAccess(boolean mayWait, @TempDir Path folder) throws IOException {
    assumeTrue(
        Files.exists(OCLGRIND) && !Scale.isIsolated() && !Scale.isOnRusticl(),
        "Oclgrind is not installed.");
    Files.writeString(folder.resolve("oclgrind.icd"), OCLGRIND + "\n");
    String reports =
        Jvm.of(Simulated.class)
            .withoutWitness()
            .flags("-DmayWait=" + mayWait)
            .environment("OCL_ICD_VENDORS", folder)
            .environment(mayWait ? "OCLGRIND_NUM_THREADS" : "OCLGRIND_DATA_RACES", 1)
            .environment("OCLGRIND_MAX_ERRORS", 3)
            .timeLimit(Duration.ofMinutes(10))
            .succeed();
    assertThat(reports).isEqualToIgnoringWhitespace("done");
  }

  static final class Simulated {
    public static void main(String[] arguments) {
      System.setProperty("kernelbind.shape", "gpu");
      Device device = Device.best();
      boolean mayWait = Boolean.getBoolean("mayWait");
      try (var algorithms = new Algorithms(new Engine(device, Shape.GPU, mayWait), false)) {
        Trial.run(
            algorithms,
            device,
            Element.FLOAT,
            Inputs.Pattern.RANDOM,
            new Random(1),
            trial -> {
              new Properties(trial, 4500).checkAll();
              if (mayWait) {
                return;
              }
              new RowProperties(trial, 700, 3).checkAll();
              new RowProperties(trial, 2, 2101).checkAll();
              new KeyProperties(trial, 4500, 3).checkAll();
              new KeyProperties(trial, 4500, 2000).checkAll();
            });
      }
      System.out.println("done");
    }
  }
}
