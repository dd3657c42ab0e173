package io.kernelbind.signal;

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
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs the properties in both shapes. Each size is a build, so most run only in the full tests. */
@Witnessed
class PropertiesTest {
  private static final Path OCLGRIND = Path.of("/usr/lib/oclgrind/liboclgrind-rt-icd.so");

  static Stream<Arguments> everyday() {
    return Stream.of(
        Arguments.of(Shape.CPU, Precision.DOUBLE), Arguments.of(Shape.GPU, Precision.FLOAT));
  }

  static Stream<Arguments> all() {
    return Stream.of(Shape.values())
        .flatMap(shape -> Stream.of(Precision.values()).map(each -> Arguments.of(shape, each)));
  }

  private static Properties properties(Shape shape, Precision precision) {
    Device device = Device.best();
    assumeTrue(precision == Precision.FLOAT || device.extensions().contains("cl_khr_fp64"));
    return new Properties(device, shape, precision, 31);
  }

  @ParameterizedTest
  @MethodSource("everyday")
  void eachKindOfPlanAgreesWithTheDefinition(Shape shape, Precision precision) {
    try (Properties properties = properties(shape, precision)) {
      properties.checkComplex(2, 6000); // Two passes
      properties.checkComplex(3, 37); // A prime with no butterfly
      properties.checkReal(2, 3, 5, 7);
      properties.checkReal(3, 14);
      properties.checkConvolution(2, new int[] {9, 37}, new int[] {2, 3}, false, Edge.values());
      // A product, on planes that are wide enough for a GPU to take both axes at once
      properties.checkConvolution(2, new int[] {19, 253}, new int[] {7, 9}, true, Edge.values());
    }
  }

  @FullOnly
  @ParameterizedTest
  @MethodSource("all")
  void transformsOfAnySizesAgreeWithTheDefinition(Shape shape, Precision precision) {
    var random = new Random(shape.name().hashCode() + precision.bytes);
    try (Properties properties = properties(shape, precision)) {
      for (int[] sizes :
          new int[][] {{1}, {2}, {1, 1, 1}, {4, 1}, {31 * 29}, {1 << 21}, {2048, 3}, {41, 6}}) {
        properties.checkComplex(1, sizes);
        properties.checkReal(1, sizes);
      }
      for (int i = 0; i < 6; i++) {
        int[] sizes = sizes(random, 1 + i % 3, 30_000);
        properties.checkComplex(1 + random.nextInt(9), sizes);
        properties.checkReal(1 + random.nextInt(9), sizes);
      }
    }
  }

  @FullOnly
  @ParameterizedTest
  @MethodSource("all")
  void convolutionsOfAnySizesAgreeWithTheDefinition(Shape shape, Precision precision) {
    var random = new Random(shape.name().hashCode() + precision.bytes);
    try (Properties properties = properties(shape, precision)) {
      for (int i = 0; i < 6; i++) {
        int[] reach = sizes(random, 1 + i % 3, 150);
        int[] sizes = sizes(random, reach.length, 20_000);
        Arrays.setAll(sizes, axis -> Math.max(sizes[axis], reach[axis]));
        properties.checkConvolution(1 + random.nextInt(3), sizes, reach, i % 2 == 0, Edge.values());
      }
      // Weights that reach past the far edge, several times over.
      Edge[] extending =
          Stream.of(Edge.values()).filter(edge -> edge != Edge.VALID).toArray(Edge[]::new);
      properties.checkConvolution(2, new int[] {1, 3}, new int[] {4, 15}, false, extending);
      properties.checkConvolution(1, new int[] {3, 100}, new int[] {65, 65}, true, extending);
      // Volumes, whose last two axes a GPU takes at once.
      properties.checkConvolution(
          2, new int[] {4, 33, 240}, new int[] {3, 4, 26}, true, Edge.values());
      // Rows that a GPU reads as aligned vectors, and enough weights for spectra.
      properties.checkConvolution(1, new int[] {40, 64}, new int[] {7, 10}, true, Edge.values());
      properties.checkConvolution(
          2, new int[] {110, 100}, new int[] {50, 57}, false, Edge.MIRROR, Edge.FULL);
    }
  }

  private static int[] sizes(Random random, int rank, int mostElements) {
    return random.ints(rank, 1, 2 + (int) Math.pow(mostElements, 1.0 / rank)).toArray();
  }

  @FullOnly
  @EnabledOnOs(OS.LINUX)
  @ParameterizedTest
  @EnumSource(Shape.class)
  void oclgrindFindsNoRaceAndNoBadAccess(Shape shape, @TempDir Path folder) throws IOException {
    assumeTrue(
        Files.exists(OCLGRIND) && !Scale.isIsolated() && !Scale.isOnRusticl(),
        "Oclgrind is not installed.");
    Files.writeString(folder.resolve("oclgrind.icd"), OCLGRIND + "\n");
    String reports =
        Jvm.of(Simulated.class, shape)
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
      Shape shape = Shape.valueOf(arguments[0]);
      try (var properties = new Properties(Device.best(), shape, Precision.FLOAT, 1)) {
        properties.checkComplex(1, 6000);
        properties.checkComplex(3, 1024);
        properties.checkComplex(1, 270, 3);
        properties.checkReal(2, 3, 37, 7);
        properties.checkReal(3, 14);
        properties.checkConvolution(2, new int[] {9, 37}, new int[] {2, 3}, false, Edge.values());
        properties.checkConvolution(
            1, new int[] {20, 64}, new int[] {7, 10}, true, Edge.REFLECT, Edge.FULL);
        properties.checkConvolution(
            2, new int[] {17, 253}, new int[] {7, 9}, true, Edge.MIRROR, Edge.FULL);
        properties.checkConvolution(
            1, new int[] {2, 3, 200}, new int[] {2, 25, 65}, true, Edge.WRAP);
      }
      System.out.println("done");
    }
  }
}
