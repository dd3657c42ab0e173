package io.kernelbind.samples.risk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.kernelbind.Device;
import io.kernelbind.Parallel;
import io.kernelbind.testing.Printed;
import io.kernelbind.testing.Witnessed;
import java.awt.image.BufferedImage;
import java.nio.file.Path;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Witnessed
class RiskTest {
  @Test
  void theDeviceGivesTheModelsLosses() {
    Portfolio portfolio = Portfolio.random(20, new SplittableRandom(3));
    int scenarios = Simulation.ROUND + 5;
    double[] expected =
        IntStream.range(0, scenarios)
            .mapToDouble(i -> portfolio.loss(0.1, new SplittableRandom(7 + i)))
            .toArray();
    try (Parallel parallel = Parallel.on(Device.best())) {
      assertThat(new Simulation(portfolio, 0.1, 7).losses(parallel, scenarios, () -> {}))
          .containsExactly(expected, within(1e-5));
    }
  }

  @Test
  void printsBothTimesAndDrawsTheLosses(@TempDir Path folder) throws Exception {
    Path file = folder.resolve("out.png");
    assertThat(risk("--scenarios", "5000", "-o", file.toString()).success())
        .contains("On the JVM: ", "On " + Device.best().name() + ": ", "Driver objects left: 0");
    BufferedImage plot = ImageIO.read(file.toFile());
    int width = plot.getWidth();
    int[] pixels = plot.getRGB(0, 0, width, plot.getHeight(), null, 0, width);
    double worst = IntStream.of(pixels).filter(rgb -> rgb == Plot.WORST.getRGB()).count();
    double usual = IntStream.of(pixels).filter(rgb -> rgb == Plot.USUAL.getRGB()).count();
    assertThat(worst / (worst + usual)).isBetween(0.003, 0.02);

    assertThat(risk("--scenarios", "1", "-o", file.toString()).success()).contains("1 scenario ");
    assertThat(risk("--days", "251").refusal()).contains("--days must be at most 250");
  }

  private static Printed risk(String... arguments) throws Exception {
    return Printed.by(() -> new Risk().execute(arguments));
  }
}
