package io.kernelbind.samples.mpm;

import io.kernelbind.Device;
import io.kernelbind.KernelbindException;
import io.kernelbind.Program;
import io.kernelbind.samples.OutputFile;
import io.kernelbind.samples.Progress;
import io.kernelbind.samples.Report;
import io.kernelbind.samples.Sample;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The fluid's command line. */
@Command(
    name = "mpm",
    description =
        "Simulates a breaking dam and writes it as a GIF. Each round loads a precompiled module,"
            + " simulates and unloads.")
public final class Mpm extends Sample {
  private static final int LARGEST_SIDE = 4096;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "OUT.gif",
      description = "The GIF to write. Default: ${DEFAULT-VALUE}.")
  private Path output = Path.of("fluid.gif");

  @Option(
      names = "--module",
      paramLabel = "FILE.kbm",
      description =
          "The module to load, which is compiled first if there is no such file. Default: a"
              + " temporary one.")
  private @Nullable Path module;

  @Option(
      names = "--cells",
      paramLabel = "N",
      description = "The width of the box, from 4 to 512. Default: ${DEFAULT-VALUE}.")
  private int cells = 64;

  @Option(
      names = "--frames",
      paramLabel = "N",
      converter = Positive.class,
      description = "Default: ${DEFAULT-VALUE}.")
  private int frames = 100;

  @Option(
      names = "--width",
      paramLabel = "PIXELS",
      converter = Positive.class,
      description = "The width of the picture. Default: ${DEFAULT-VALUE}.")
  private int side = 384;

  private Particle[] firstResult = {};

  /** Runs the sample. */
  public static void main(String[] args) {
    System.exit(new Mpm().execute(args));
  }

  @Override
  protected void run(Report report) throws Exception {
    if (side > LARGEST_SIDE) {
      throw new IllegalArgumentException("--width " + side + " is over " + LARGEST_SIDE);
    }
    var simulation = new Simulation(World.of(cells), frames, side);
    Device device = device();
    try (OutputFile file = OutputFile.open(output)) {
      Program program = Program.module(moduleFor(device));
      repeat(
          report,
          round -> {
            try (Fluid fluid = device.bind(Fluid.class, program)) {
              if (round == 0) {
                firstResult = film(simulation, device, fluid, file.path());
              } else {
                replay(simulation, device, fluid);
              }
              report.add(fluid.profile());
            }
          });
      file.commit();
    }
    report.note(
        "Wrote %s: %s of %s, %s a frame",
        output,
        Report.count(frames, "frame", "frames"),
        Report.count(firstResult.length, "particle", "particles"),
        Report.count(simulation.world().stepsPerFrame(), "step", "steps"));
  }

  private Particle[] film(Simulation simulation, Device device, Fluid fluid, Path file)
      throws IOException {
    try (var gif = new Gif(file, side);
        Progress progress = progress("frames", frames)) {
      return simulation.run(
          device,
          fluid,
          simulation.world().damBreak(),
          picture -> {
            gif.add(picture);
            progress.step();
          });
    }
  }

  private void replay(Simulation simulation, Device device, Fluid fluid) throws IOException {
    Particle[] result = simulation.run(device, fluid, simulation.world().damBreak(), picture -> {});
    if (!Arrays.equals(result, firstResult)) {
      throw new KernelbindException("the fluid differs from one round to the next");
    }
  }

  /** An application would ship the module, as the Gradle task precompileKernels writes it. */
  private Path moduleFor(Device device) throws IOException {
    Path file = module;
    if (file == null) {
      file = Files.createTempFile("fluid", ".kbm");
      file.toFile().deleteOnExit();
    } else if (Files.exists(file)) {
      return file;
    }
    Program.of(Fluid.class).writeModule(file, List.of(device), /* withSource= */ false);
    return file;
  }
}
