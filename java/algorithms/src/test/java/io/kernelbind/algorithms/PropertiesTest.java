package io.kernelbind.algorithms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.kernelbind.Device;
import io.kernelbind.testing.FullOnly;
import io.kernelbind.testing.Jvm;
import io.kernelbind.testing.Scale;
import io.kernelbind.testing.Witnessed;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs the properties in each shape that the device can take. */
@Witnessed
class PropertiesTest {
  private static final Path OCLGRIND = Path.of("/usr/lib/oclgrind/liboclgrind-rt-icd.so");
  private static final int[] LENGTHS = {0, 1, 2, 255, 4096, 8193, 70_001, 150_000};

  static Stream<Arguments> cases() {
    return Stream.of(Shape.CPU, Shape.GPU, Shape.of(Device.best()))
        .distinct()
        .flatMap(
            shape ->
                Stream.of(Element.FLOAT, Element.LONG, Element.INT, Element.DOUBLE)
                    .limit(shape == Shape.of(Device.best()) ? 4 : Scale.of(2, 4))
                    .map(element -> Arguments.of(shape, element)));
  }

  @ParameterizedTest
  @MethodSource("cases")
  void everyAlgorithmAgreesWithJava(Shape shape, Element element) {
    Device device = Device.best();
    assumeTrue(element != Element.DOUBLE || device.extensions().contains("cl_khr_fp64"));
    var random = new Random(7);
    System.setProperty("kernelbind.shape", shape == Shape.CPU ? "cpu" : "gpu");
    // PoCL runs each group to its end on a thread of its own, so groups may wait there too.
    boolean mayWait =
        shape == Shape.NVIDIA || (shape == Shape.GPU && device.platform().startsWith("Portable"));
    try (var plain = new Algorithms(device, shape, Long.MAX_VALUE);
        var waiting = new Algorithms(device, shape, mayWait ? 0 : Long.MAX_VALUE)) {
      Inputs.Pattern[] patterns = Inputs.Pattern.values();
      for (int i = 0; i < Scale.of(18, 120); i++) {
        int length =
            i < LENGTHS.length
                ? LENGTHS[i]
                : random.nextInt(1 << random.nextInt(8, Scale.of(16, 20)));
        new Properties(
                random.nextBoolean() ? plain : waiting,
                device,
                element,
                length,
                patterns[i % patterns.length],
                random)
            .checkAll();
      }
    }
  }

  @Test
  void aOnePassScanCrossesRowsOfTiles() {
    Device device = Device.best();
    assumeTrue(Shape.of(device) == Shape.NVIDIA || device.platform().startsWith("Portable"));
    long[] x = new Random(2).longs(2_200_001).toArray();
    long[] expected = x.clone();
    Arrays.parallelPrefix(expected, Long::sum);
    try (var algorithms =
        new Algorithms(device, Shape.of(device) == Shape.NVIDIA ? Shape.NVIDIA : Shape.GPU, 0)) {
      algorithms.inclusiveScan(x);
    }
    assertThat(Arrays.mismatch(x, expected)).isNegative();
  }

  @Test
  @FullOnly
  @EnabledOnOs(OS.LINUX)
  void oclgrindFindsNoRaceAndNoBadAccess(@TempDir Path folder) throws IOException {
    assumeTrue(
        Files.exists(OCLGRIND) && !Scale.isIsolated() && !Scale.isOnRusticl(),
        "Oclgrind is not installed.");
    Files.writeString(folder.resolve("oclgrind.icd"), OCLGRIND + "\n");
    String reports =
        Jvm.of(Simulated.class)
            .withoutWitness()
            .environment("OCL_ICD_VENDORS", folder)
            .environment("OCLGRIND_DATA_RACES", 1)
            .environment("OCLGRIND_MAX_ERRORS", 3)
            .timeLimit(Duration.ofMinutes(10))
            .succeed();
    assertThat(reports).isEqualToIgnoringWhitespace("done");
  }

  static final class Simulated {
    public static void main(String[] arguments) {
      System.setProperty("kernelbind.shape", "gpu");
      try (var algorithms = new Algorithms(Device.best(), Shape.GPU, Long.MAX_VALUE)) {
        new Properties(
                algorithms,
                Device.best(),
                Element.FLOAT,
                4500,
                Inputs.Pattern.RANDOM,
                new Random(1))
            .checkAll();
      }
      System.out.println("done");
    }
  }
}
