package io.kernelbind.samples.basics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.kernelbind.testing.Printed;
import io.kernelbind.testing.Scale;
import io.kernelbind.testing.Witnessed;
import java.awt.image.BufferedImage;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

@Witnessed
class BasicsTest {
  private static final Map<Class<?>, String> OUTPUT =
      Map.ofEntries(
          Map.entry(Hello.class, "30.0"),
          Map.entry(KeptArrays.class, "[1024, 2048, 3072, 4096]"),
          Map.entry(JavaKernels.class, "[2.0, 3.0, 6.0]"),
          Map.entry(Bindings.class, "[1.0, 4.0, 9.0, 16.0]"),
          Map.entry(Results.class, "[[3, 2, 1], [6, 5, 4]] 2"),
          Map.entry(Expressions.class, "16.0"),
          Map.entry(SplitCalls.class, "[2.0, 1.0, 4.0, 2.0, 2.0, 1.0]"),
          Map.entry(Directions.class, "a: 3, b: 1, n: 2"),
          Map.entry(WorkGroups.class, "500500"),
          Map.entry(Threads.class, "[[0, 0, 0], [1, 1, 1], [2, 2, 2], [3, 3, 3]]"),
          Map.entry(DeviceArrays.class, "[1024, 2048, -1, -1]"),
          Map.entry(HostArrays.class, "-1.5"),
          Map.entry(Batches.class, "[12586269025, 28143753123]"),
          Map.entry(BackgroundCalls.class, "[1, 8, 27]"),
          Map.entry(Records.class, "Float2[x=3.0, y=90.0]"),
          Map.entry(Images.class, "Corners: ffff0000 ff0000ff"),
          Map.entry(RuntimeKernels.class, "plot: [1, 2, 5, 10, 17]"),
          Map.entry(Defines.class, "[0.1, 0.2]"),
          Map.entry(Profiling.class, "20 calls"),
          Map.entry(SeveralDevices.class, "[[2], [3], [4], [5]]"),
          Map.entry(CheckedMode.class, "Caught: "));

  @ParameterizedTest
  @FieldSource("io.kernelbind.samples.basics.Basics#EXAMPLES")
  void printsItsResult(Class<?> example) throws Exception {
    assumeFalse(
        Scale.isOnRusticl() && Set.of(Hello.class, JavaKernels.class).contains(example),
        "Mesa is refused floats");
    assertThat(Printed.by(() -> Basics.run(example.getSimpleName())).success())
        .contains(OUTPUT.get(example));
  }

  @Test
  void enlargingBlendsNeighbours() {
    var ends = new BufferedImage(2, 1, BufferedImage.TYPE_INT_RGB);
    ends.setRGB(1, 0, 0xc80000);
    BufferedImage ramp = Images.resize(ends, 4, 1);
    assertThat(ramp.getRGB(1, 0) >> 16 & 0xff).isCloseTo(50, within(1));
    assertThat(ramp.getRGB(2, 0) >> 16 & 0xff).isCloseTo(150, within(1));
  }

  @Test
  void everyFileIsOfferedAndInTheGallery() throws Exception {
    Path samples = Path.of(System.getProperty("test.root"), "samples");
    String offered = Printed.by(() -> Basics.run("nothing")).refusal();
    String gallery = Files.readString(samples.resolve("README.md"));
    try (Stream<Path> files =
        Files.list(samples.resolve("basics/src/main/java/io/kernelbind/samples/basics"))) {
      assertThat(files.map(file -> file.getFileName().toString().replace(".java", "")))
          .filteredOn(name -> !name.equals("Basics") && !name.equals("package-info"))
          .hasSameSizeAs(OUTPUT.keySet())
          .allSatisfy(name -> assertThat(offered).contains(name))
          .allSatisfy(name -> assertThat(gallery).contains(name + ".java"));
    }
  }
}
