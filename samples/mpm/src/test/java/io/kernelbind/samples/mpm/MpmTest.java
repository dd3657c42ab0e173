package io.kernelbind.samples.mpm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.kernelbind.Device;
import io.kernelbind.Program;
import io.kernelbind.testing.NotOnMesa;
import io.kernelbind.testing.Printed;
import io.kernelbind.testing.Scale;
import io.kernelbind.testing.Witness;
import io.kernelbind.testing.Witnessed;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.imageio.ImageIO;
import javax.imageio.ImageReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Witnessed
class MpmTest {
  @TempDir Path folder;

  @Test
  @NotOnMesa
  void agreesWithPlainJava() throws IOException {
    World world = World.of(10);
    int frames = 20;
    Particle[] start = world.damBreak();
    Particle[] expected = start;
    for (int step = 0; step < frames * world.stepsPerFrame(); step++) {
      expected = ReferenceFluid.step(world, expected);
    }
    Particle[] actual = simulate(new Simulation(world, frames, 8), start, picture -> {});

    double furthest = 0;
    for (int i = 0; i < start.length; i++) {
      assertThat(actual[i].x()).isCloseTo(expected[i].x(), within(0.005f));
      assertThat(actual[i].y()).isCloseTo(expected[i].y(), within(0.005f));
      assertThat(actual[i].volume()).isCloseTo(expected[i].volume(), within(0.002f));
      furthest = Math.max(furthest, actual[i].x() - start[i].x());
    }
    assertThat(furthest).as("cells that the flood has advanced").isGreaterThan(3);
  }

  @Test
  @NotOnMesa
  void aLoneDropFallsFreelyAndIsDrawnOnceWhereItIs() throws IOException {
    World world = World.of(10);
    Particle[] drop = {Particle.atRest(world.wall() + 2.5, world.wall() + 9)};
    var pictures = new ArrayList<int[]>();
    Particle end =
        simulate(new Simulation(world, 15, 10), drop, picture -> pictures.add(picture.clone()))[0];

    assertThat(end.vy()).isCloseTo(-0.3f * world.gravity(), withinPercentage(0.1));
    // In 0.3 s it falls 4.4 cells, from row 1 to row 5.
    assertThat(pictures.get(14)[5 * 10 + 2]).isGreaterThan(pictures.get(0)[10 + 2]);
    assertThat(pictures.get(0)[10 + 2]).isPositive();
    assertThat(pictures.get(14)[10 + 2]).isZero();
  }

  @Test
  @NotOnMesa
  void writesAGifThatMoves() throws Exception {
    assertThat(run("--cells", "8", "--frames", "9", "--width", "32").success())
        .contains("9 frames");
    ImageReader reader = ImageIO.getImageReadersByFormatName("gif").next();
    try (var in = ImageIO.createImageInputStream(folder.resolve("out.gif").toFile())) {
      reader.setInput(in);
      assertThat(reader.getNumImages(true)).isEqualTo(9);
      BufferedImage first = reader.read(0);
      assertThat(first.getRGB(3, 29) & 0xff).as("blue of the water").isGreaterThan(190);
      assertThat(first.getRGB(29, 29) & 0xff).as("blue of the air").isLessThan(50);
      assertThat(reader.read(8).getRGB(0, 0, 32, 32, null, 0, 32))
          .isNotEqualTo(first.getRGB(0, 0, 32, 32, null, 0, 32));
    }
  }

  @Test
  @NotOnMesa
  void loadsAndUnloadsTheModuleWithNoSourceAndLeavesNothing() throws Exception {
    Path module = folder.resolve("fluid.kbm");
    Program.of(Fluid.class).writeModule(module, List.of(Device.best()), false);
    Device.best().trim();
    long compiled = Witness.count("calls.clCreateProgramWithSource");
    System.setProperty("kernelbind.linger", "0");

    int loads = Scale.of(3, 1000);
    assertThat(
            run(
                    "--module",
                    module.toString(),
                    "--cells",
                    "4",
                    "--frames",
                    "1",
                    "--width",
                    "8",
                    "--repeat",
                    "" + loads)
                .success())
        .contains("1 frame of", "Driver objects left: 0");
    assertThat(Witness.count("calls.clCreateProgramWithBinary")).isEqualTo(loads);
    assertThat(Witness.count("calls.clCreateProgramWithSource")).isEqualTo(compiled);
  }

  @Test
  void aDamagedModuleIsRefusedAndTheEarlierGifKept() throws Exception {
    Path module = Files.writeString(folder.resolve("damaged.kbm"), "not a module");
    Path gif = Files.writeString(folder.resolve("out.gif"), "earlier");
    assertThat(run("--module", module.toString()).refusal()).contains("damaged.kbm");
    assertThat(gif).hasContent("earlier");
  }

  @ParameterizedTest
  @CsvSource({"--cells, 3, 4 to 512", "--width, 5000, 4096", "--frames, 0, whole number"})
  void refusesBadOptions(String option, String value, String cause) throws Exception {
    assertThat(run(option, value).refusal()).contains(cause);
  }

  private Printed run(String... options) throws Exception {
    var arguments = new ArrayList<>(List.of(options));
    arguments.add("--output=" + folder.resolve("out.gif"));
    return Printed.by(() -> new Mpm().execute(arguments.toArray(String[]::new)));
  }

  private static Particle[] simulate(
      Simulation simulation, Particle[] start, Simulation.Viewer viewer) throws IOException {
    Device device = Device.best();
    try (Fluid fluid = device.bind(Fluid.class)) {
      return simulation.run(device, fluid, start, viewer);
    }
  }
}
