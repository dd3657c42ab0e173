package io.kernelbind.samples.risk;

import io.kernelbind.Device;
import io.kernelbind.Parallel;
import io.kernelbind.algorithms.Algorithms;
import io.kernelbind.samples.OutputFile;
import io.kernelbind.samples.Progress;
import io.kernelbind.samples.Report;
import io.kernelbind.samples.Sample;
import java.nio.file.Path;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The command line of the risk model. */
@Command(name = "risk", description = "Simulates a portfolio's losses on the JVM and on a device.")
public final class Risk extends Sample {
  private static final int TRADING_DAYS = 252;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "PNG",
      description = "Default: risk.png.")
  private Path output = Path.of("risk.png");

  @Option(
      names = "--scenarios",
      paramLabel = "N",
      converter = Positive.class,
      description = "Up to 10000000. Default: 1000000.")
  private int scenarios = 1_000_000;

  @Option(
      names = "--trades",
      paramLabel = "N",
      converter = Positive.class,
      description = "The size of the book, up to 100000. Default: 60.")
  private int trades = 60;

  @Option(
      names = "--days",
      paramLabel = "N",
      converter = Positive.class,
      description = "The trading days to look ahead, up to 250. Default: 10.")
  private int days = 10;

  @Option(names = "--seed", paramLabel = "N", description = "Of book and scenarios. Default: 1.")
  private long seed = 1;

  private double[] losses = {};
  private double seconds;

  /** Runs the sample. */
  public static void main(String[] args) {
    System.exit(new Risk().execute(args));
  }

  @Override
  protected void run(Report report) throws Exception {
    checkAtMost(10_000_000, scenarios, "--scenarios");
    checkAtMost(100_000, trades, "--trades");
    checkAtMost(250, days, "--days");
    var random = new SplittableRandom(seed);
    Portfolio portfolio = Portfolio.random(trades, random);
    var simulation = new Simulation(portfolio, (double) days / TRADING_DAYS, random.nextLong());
    Device device = device();
    try (OutputFile file = OutputFile.open(output);
        Parallel onJvm = Parallel.onJvm();
        Parallel onDevice = Parallel.on(device);
        Algorithms algorithms = Algorithms.on(device)) {
      time(simulation, onJvm, "rounds on the JVM");
      double[] expected = losses;
      double onJvmSeconds = seconds;
      repeat(report, round -> time(simulation, onDevice, "rounds on the device"));
      report.add(onDevice.profile());

      var distribution = new Distribution(algorithms, losses);
      ImageIO.write(Plot.of(distribution), "png", file.path().toFile());
      file.commit();
      report.note(
          "%s of %s, worth %,.0f, over %s",
          Report.count(scenarios, "scenario", "scenarios"),
          Report.count(trades, "trade", "trades"),
          portfolio.value(Market.TODAY),
          Report.count(days, "day", "days"));
      report.note("Value at risk, 99%%: %,.0f", distribution.quantile(0.99));
      report.note("Expected shortfall, 99%%: %,.0f", distribution.meanFrom(0.99));
      report.note("On the JVM: %.3f s", onJvmSeconds);
      report.note("On %s: %.3f s", device.name(), seconds);
      report.note("Largest difference between the two: %.1e", largestDifference(expected, losses));
      report.note("Wrote %s", output);
    }
  }

  /** A round that is not timed comes first, in which either side compiles the model. */
  private void time(Simulation simulation, Parallel parallel, String units) {
    simulation.losses(parallel, Math.min(scenarios, Simulation.ROUND), () -> {});
    try (Progress progress = progress(units, (scenarios - 1) / Simulation.ROUND + 1)) {
      long start = System.nanoTime();
      losses = simulation.losses(parallel, scenarios, progress::step);
      seconds = (System.nanoTime() - start) / 1e9;
    }
  }

  private static double largestDifference(double[] some, double[] others) {
    return IntStream.range(0, some.length)
        .mapToDouble(i -> Math.abs(some[i] - others[i]))
        .max()
        .orElseThrow();
  }

  private static void checkAtMost(int most, int value, String option) {
    if (value > most) {
      throw new IllegalArgumentException(option + " must be at most " + most);
    }
  }
}
