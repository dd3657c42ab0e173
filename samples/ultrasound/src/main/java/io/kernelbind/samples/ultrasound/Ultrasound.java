package io.kernelbind.samples.ultrasound;

import io.kernelbind.Device;
import io.kernelbind.KernelbindException;
import io.kernelbind.samples.OutputFile;
import io.kernelbind.samples.Report;
import io.kernelbind.samples.Sample;
import java.nio.file.Path;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import javax.imageio.ImageIO;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The sound field's command line. */
@Command(
    name = "ultrasound",
    description =
        "Plots the pressure in front of a focused transducer in water, as a gain over a plane wave."
            + " Each round is one call with nine fresh buffers.")
public final class Ultrasound extends Sample {
  enum Memory {
    JAVA,
    HOST
  }

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FIELD.png",
      description = "The PNG to write. Default: ${DEFAULT-VALUE}.")
  private Path output = Path.of("field.png");

  @Option(names = "--frequency", paramLabel = "KHZ", description = "Default: ${DEFAULT-VALUE}.")
  private double kilohertz = 250;

  @Option(names = "--diameter", paramLabel = "MM", description = "Default: ${DEFAULT-VALUE}.")
  private double diameter = 70;

  @Option(names = "--focus", paramLabel = "MM", description = "Default: ${DEFAULT-VALUE}.")
  private double focus = 70;

  @Option(
      names = "--step",
      paramLabel = "MM",
      description = "The spacing of the grid. Default: ${DEFAULT-VALUE}.")
  private double step = 0.5;

  @Option(
      names = "--patches",
      paramLabel = "N",
      converter = Positive.class,
      description = "Patches of the bowl to a wavelength. Default: ${DEFAULT-VALUE}.")
  private int patchesPerWavelength = 6;

  @Option(
      names = "--arrays",
      paramLabel = "java|host",
      description = "Use Java arrays, or host arrays that are not copied. Default: java.")
  private Memory memory = Memory.JAVA;

  /** Runs the sample. */
  public static void main(String[] args) {
    System.exit(new Ultrasound().execute(args));
  }

  @Override
  protected void run(Report report) throws Exception {
    var bowl = new Transducer(kilohertz, diameter, focus);
    var solver = new Solver(bowl, patchesPerWavelength, Grid.around(bowl, step));
    Device device = device();
    try (OutputFile file = OutputFile.open(output);
        Rayleigh rayleigh = device.bind(Rayleigh.class)) {
      var first = new AtomicReference<Field>();
      repeat(
          report,
          round -> {
            Field field =
                memory == Memory.HOST
                    ? solver.onHostArrays(rayleigh, device)
                    : solver.onJavaArrays(rayleigh);
            if (round == 0) {
              first.set(field);
              ImageIO.write(Plot.of(bowl, field), "png", file.path().toFile());
              describe(bowl, solver, field, report);
            } else if (!field.sameAs(Objects.requireNonNull(first.get()))) {
              throw new KernelbindException("the field differs from one round to the next");
            }
          });
      report.add(rayleigh.profile());
      file.commit();
    }
  }

  private void describe(Transducer bowl, Solver solver, Field field, Report report) {
    report.note(
        "Wrote %s: %s, %s, peak gain %.2f",
        output,
        Report.count(field.grid().points(), "point", "points"),
        Report.count(solver.patches().size(), "patch", "patches"),
        field.peak());
    report.note(
        "Largest difference from O'Neil's closed form on the axis: %.3f%% of the peak",
        100 * field.errorOnAxis(bowl));
  }
}
