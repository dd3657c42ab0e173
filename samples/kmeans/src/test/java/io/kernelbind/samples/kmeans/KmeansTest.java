package io.kernelbind.samples.kmeans;

import static org.assertj.core.api.Assertions.assertThat;

import io.kernelbind.Device;
import io.kernelbind.Scope;
import io.kernelbind.algorithms.Algorithms;
import io.kernelbind.testing.Printed;
import io.kernelbind.testing.Witnessed;
import java.nio.file.Path;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Witnessed
class KmeansTest {
  @Test
  void coloursMoveToTheMeansOfTheirPixels() {
    int[] colours = {0x000000, 0xFFFFFF, 0xFF0000};
    try (Scope scope = Device.best().scope()) {
      scope
          .bind(Palette.class)
          .improve(
              scope.add(Algorithms.on(Device.best())),
              scope.upload(new int[] {0x102030, 0x304050, 0xF0F0F0}),
              colours);
    }
    assertThat(colours).containsExactly(0x203040, 0xF0F0F0, 0xFF0000);
  }

  @Test
  void writesAPictureOfThatManyColours(@TempDir Path folder) throws Exception {
    Path file = folder.resolve("out.png");
    assertThat(Printed.by(() -> new Kmeans().execute("-k", "5", "-o", file.toString())).success())
        .contains("Driver objects left: 0");
    assertThat(
            IntStream.of(ImageIO.read(file.toFile()).getRGB(0, 0, 256, 128, null, 0, 256))
                .distinct())
        .hasSize(5);
    assertThat(Printed.by(() -> new Kmeans().execute("-k", "257")).refusal())
        .contains("at most 256");
  }
}
