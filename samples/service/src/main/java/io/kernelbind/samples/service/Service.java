package io.kernelbind.samples.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kernelbind.Device;
import io.kernelbind.samples.Report;
import io.kernelbind.samples.Sample;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The service's command line. */
@Command(
    name = "service",
    description =
        "Prices options over HTTP on loopback, with a kernel for each request, and loads itself"
            + " from a second process.")
public final class Service extends Sample {
  @Option(
      names = "--port",
      paramLabel = "N",
      description = "Serve on this port until stopped, and start no clients.")
  private int port;

  @Option(
      names = "--clients",
      paramLabel = "N",
      split = ",",
      converter = Positive.class,
      description = "The clients in each run. Default: 1,64.")
  private List<Integer> clients = List.of(1, 64);

  @Option(
      names = "--seconds",
      paramLabel = "S",
      description = "The time for each run, after as long a warm-up. Default: 3.")
  private double seconds = 3;

  @Option(
      names = "--isolated",
      description =
          "Run the driver in a helper process, and serve /fault, which runs a bad kernel.")
  private boolean isolated;

  /** Runs the sample. */
  public static void main(String[] args) {
    System.exit(new Service().execute(args));
  }

  @Override
  protected void run(Report report) throws Exception {
    if (!(seconds > 0 && seconds <= 3600) || clients.stream().anyMatch(count -> count > 1000)) {
      throw new IllegalArgumentException(
          "--seconds must be above 0 and at most 3600, and --clients at most 1000");
    }
    Device device = isolated ? device().isolated(Duration.ofSeconds(10)) : device();
    try (Pricer pricer = device.bind(Pricer.class);
        var server = new Server(pricer, port, isolated)) {
      if (port != 0) {
        System.out.printf("Try %1$s/price?spot=100&strike=95 and %1$s/profile%n", server.address());
        Thread.currentThread().join();
      }
      repeat(
          report,
          round -> {
            for (int count : clients) {
              report.note("%s", load(server, count));
            }
          });
      report.add(pricer.profile());
    } finally {
      device.trim();
    }
  }

  private String load(Server server, int count) throws IOException, InterruptedException {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    Process process =
        new ProcessBuilder(
                java,
                "-cp",
                System.getProperty("java.class.path"),
                Load.class.getName(),
                server.address(),
                "" + count,
                "" + seconds)
            .redirectErrorStream(true)
            .start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8).strip();
    if (process.waitFor() != 0) {
      throw new IOException("the clients failed: " + output);
    }
    return output;
  }
}
