package io.kernelbind.samples.ultrasound;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.kernelbind.Device;
import io.kernelbind.testing.Printed;
import io.kernelbind.testing.Scale;
import io.kernelbind.testing.Witness;
import io.kernelbind.testing.Witnessed;
import java.awt.image.BufferedImage;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Witnessed
class UltrasoundTest {
  private static final Transducer BOWL = new Transducer(250, 70, 70);

  @TempDir Path folder;

  @Test
  void everyPointOfTheAxisIsWithinTwoPercentOfTheClosedForm() {
    Grid plane = Grid.around(BOWL, 0.5);
    var axis = new Grid(plane.nearest(), plane.step(), plane.columns(), 1);
    try (Rayleigh rayleigh = Device.best().bind(Rayleigh.class)) {
      Field field = new Solver(BOWL, 6, axis).onJavaArrays(rayleigh);
      for (int column = 0; column < axis.columns(); column++) {
        assertThat(field.at(column, 0))
            .as("at %s mm", axis.z(column))
            .isCloseTo(BOWL.onAxis(axis.z(column)), withinPercentage(2));
      }
      assertThat(field.errorOnAxis(BOWL)).isLessThan(0.001);
      assertThat(field.errorOnAxis(new Transducer(260, 70, 70))).isGreaterThan(0.02);
    }
  }

  @Test
  void theGainAtTheFocusIsTheWavenumberTimesTheDepth() {
    double gain = 2 * Math.PI / 6 * 70 * (1 - Math.sqrt(3) / 2);
    assertThat(BOWL.onAxis(70)).isCloseTo(gain, within(1e-9));
    assertThat(BOWL.onAxis(70.001)).isCloseTo(gain, within(1e-3));
  }

  @Test
  void bothKindsOfArrayAgreeWithPlainJava() {
    var solver = new Solver(BOWL, 2, Grid.around(BOWL, 13));
    Grid grid = solver.grid();
    Device device = Device.best();
    try (Rayleigh rayleigh = device.bind(Rayleigh.class)) {
      Field field = solver.onJavaArrays(rayleigh);
      for (int row = 0; row < grid.rows(); row++) {
        for (int column = 0; column < grid.columns(); column++) {
          assertThat(field.at(column, row))
              .isCloseTo(amplitude(solver.patches(), grid.x(row), grid.z(column)), within(1e-3));
        }
      }
      assertThat(solver.onHostArrays(rayleigh, device).sameAs(field)).isTrue();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"java", "host"})
  void callsWithNineFreshBuffersLeaveNothing(String arrays) throws Exception {
    int calls = Scale.of(100, 100_000);
    String name = Device.best().name();
    String part = name.substring(1, name.length() - 1);
    assertThat(
            run(
                    "--step",
                    "35",
                    "--patches",
                    "1",
                    "--arrays",
                    arrays,
                    "--repeat",
                    "" + calls,
                    "--device",
                    part)
                .success())
        .contains("O'Neil", "Native memory growth", "Driver objects left: 0");
    assertThat(Witness.count("calls.clEnqueueNDRangeKernel")).isGreaterThanOrEqualTo(calls);
  }

  @Test
  void theBrightestSpotOfTheMapIsOnTheAxisJustShortOfTheFocus() throws Exception {
    run("--step", "4", "--patches", "2").success();
    BufferedImage plot = ImageIO.read(folder.resolve("field.png").toFile());
    // The map has 4 pixels to a millimetre, and the apex of the bowl is at (70, 180).
    int brightestX = 130;
    int brightestY = 30;
    for (int y = 30; y < 330; y++) {
      for (int x = 130; x < 620; x++) {
        if (green(plot, x, y) > green(plot, brightestX, brightestY)) {
          brightestX = x;
          brightestY = y;
        }
      }
    }
    assertThat((brightestX - 70) / 4.0).isBetween(58.0, 70.0);
    assertThat(brightestY).isCloseTo(180, within(2));
  }

  @ParameterizedTest
  @CsvSource({
    "--diameter, 141, twice the focus",
    "--frequency, NaN, frequency",
    "--frequency, 90000, patches",
    "--focus, -1, focus",
    "--step, 0, step",
    "--step, 0.001, points",
    "--device, no such thing, no such thing"
  })
  void refusesBadOptions(String option, String value, String cause) throws Exception {
    assertThat(run(option, value).refusal()).contains(cause);
    assertThat(folder).isEmptyDirectory();
  }

  private Printed run(String... options) throws Exception {
    var arguments = new ArrayList<>(List.of(options));
    arguments.add("--output=" + folder.resolve("field.png"));
    return Printed.by(() -> new Ultrasound().execute(arguments.toArray(String[]::new)));
  }

  private static int green(BufferedImage image, int x, int y) {
    return image.getRGB(x, y) >> 8 & 0xff;
  }

  private static double amplitude(List<Transducer.Patch> patches, double x, double z) {
    double real = 0;
    double imaginary = 0;
    for (Transducer.Patch patch : patches) {
      double r = Math.hypot(Math.hypot(x - patch.x(), patch.y()), z - patch.z());
      real += patch.area() * Math.cos(BOWL.wavenumber() * r) / r;
      imaginary += patch.area() * Math.sin(BOWL.wavenumber() * r) / r;
    }
    return Math.hypot(real, imaginary) / BOWL.wavelength();
  }
}
