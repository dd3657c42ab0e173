package io.kernelbind.samples.benchmarks;

import io.kernelbind.samples.benchmarks.Workload.Comparison;
import java.io.IOException;
import java.io.PrintWriter;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;

/** The command line. Its status is 1 if Kernelbind failed at a workload, but not if it was slow. */
@Command(
    name = "bench",
    sortOptions = false,
    usageHelpAutoWidth = true,
    description =
        "Times Kernelbind beside Aparapi and LWJGL, each in a JVM of its own, and verifies the"
            + " results. Times are medians; a ratio is the other's time over Kernelbind's.")
public final class Benchmarks implements Callable<Integer> {
  @Parameters(
      paramLabel = "WORKLOAD",
      description =
          "The start of a workload's name, such as call-4KiB or frame. Default: all, but for"
              + " threads-* only on a GPU, and compact-headers, host-* and scale-* only on a CPU,"
              + " and budget-*, pricing-*, signal-* and devices only when named.")
  private List<String> names = new ArrayList<>();

  @Option(
      names = {"-c", "--contenders"},
      paramLabel = "NAME",
      split = ",",
      description = "Some of ${COMPLETION-CANDIDATES}. Default: all.")
  private Set<Contender> contenders = EnumSet.allOf(Contender.class);

  @Option(
      names = {"-d", "--device"},
      paramLabel = "NAME",
      description = "A device's index, or part of its name. Default: the best one.")
  private String device = "";

  @Option(
      names = {"-s", "--seconds"},
      paramLabel = "S",
      description = "The time for one measurement. It scales the warm-up too. Default: 0.6.")
  private double seconds = 0.6;

  @Option(
      names = "--limit",
      paramLabel = "S",
      description = "A contender hangs if it finishes no call for this long. Default: 5.")
  private double limit = 5;

  @Option(
      names = "--java",
      paramLabel = "PATH",
      description = "The java that runs the contenders. Default: this one.")
  private String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();

  @Option(
      names = "-J",
      paramLabel = "OPTION",
      description = "An option for their JVMs, such as -J-XX:+UseZGC. The default collector is G1.")
  private List<String> jvmOptions = new ArrayList<>();

  @Option(
      names = "--chart",
      paramLabel = "FILE",
      description = "Where the chart goes. Default: benchmarks.svg beside benchmarks.jar.")
  private @Nullable Path chart;

  @Option(names = "--list", description = "Name the workloads.")
  private boolean list;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  private final CommandLine line;

  private Benchmarks() {
    line = new CommandLine(this).setCaseInsensitiveEnumValuesAllowed(true).setExpandAtFiles(false);
  }

  /** Runs on the console. */
  public static void main(String[] args) {
    System.exit(commandLine().execute(args));
  }

  static CommandLine commandLine() {
    return new Benchmarks().line;
  }

  @Override
  public Integer call() throws InterruptedException, URISyntaxException {
    List<String> known =
        new Plan(new Setting(25, true, "")).all().stream().map(Workload::name).toList();
    if (list) {
      known.forEach(line.getOut()::println);
      return ExitCode.OK;
    }
    for (String name : names) {
      if (known.stream().noneMatch(each -> each.startsWith(name))) {
        throw new ParameterException(line, "No workload starts with " + name + ": " + known);
      }
    }
    if (!(seconds > 0 && seconds <= 3600 && limit >= 1 && limit <= 3600)) {
      throw new ParameterException(
          line, "--seconds must be above 0, --limit at least 1, and neither above 3600.");
    }
    Path home = home();
    Path svg = Objects.requireNonNullElse(chart, home.resolve("benchmarks.svg")).toAbsolutePath();
    if (Files.isDirectory(svg) || !Files.isDirectory(svg.resolveSibling("."))) {
      throw new ParameterException(line, "--chart must be a file in a folder that exists: " + svg);
    }
    try (var workers = new Workers(home, java, jvmOptions)) {
      return run(new Referee(workers, device, seconds, limit, line.getErr()), svg);
    } catch (IOException e) {
      line.getErr().println("bench: " + e.getMessage());
      return ExitCode.SOFTWARE;
    }
  }

  private int run(Referee referee, Path svg) throws IOException, InterruptedException {
    long start = System.nanoTime();
    PrintWriter out = line.getOut();
    Setting setting = referee.setting();
    String title =
        (setting.device() + ", JDK " + setting.jdk() + " " + String.join(" ", jvmOptions)).strip();
    out.println(title);
    var tables = new Tables(out);
    List<Row> rows = new ArrayList<>();
    for (Workload workload : chosen(new Plan(setting))) {
      Map<Entry, Result> results = referee.measure(workload, contenders);
      for (Comparison pair : workload.comparisons()) {
        if (results.containsKey(pair.ours()) || results.containsKey(pair.other())) {
          Result ours = results.getOrDefault(pair.ours(), Result.NOT_RUN);
          var row =
              new Row(workload, pair, ours, results.getOrDefault(pair.other(), Result.NOT_RUN));
          tables.print(row);
          rows.add(row);
        }
      }
    }
    Files.writeString(svg, Chart.of(title, rows));
    line.getErr().printf("%nTook %.0f s. The chart is %s%n", Worker.since(start), svg);
    return rows.stream().anyMatch(Row::failed) ? ExitCode.SOFTWARE : ExitCode.OK;
  }

  private List<Workload> chosen(Plan plan) {
    return names.isEmpty()
        ? plan.usual()
        : plan.all().stream()
            .filter(workload -> names.stream().anyMatch(workload.name()::startsWith))
            .toList();
  }

  /** The folder of benchmarks.jar, unless Gradle runs the jar from elsewhere. */
  private static Path home() throws URISyntaxException {
    String given = System.getProperty("benchmarks.home");
    if (given != null) {
      return Path.of(given);
    }
    var jar = Benchmarks.class.getProtectionDomain().getCodeSource().getLocation();
    return Path.of(jar.toURI()).resolveSibling(".").normalize();
  }
}
