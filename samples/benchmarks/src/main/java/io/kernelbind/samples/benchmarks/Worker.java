package io.kernelbind.samples.benchmarks;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.stream.DoubleStream;

/**
 * The JVM of one contender. It reports its {@link Setting}, then answers each line of its input:
 *
 * <pre>
 * TASK SIZE open           sets the trial up
 * TASK SIZE warm SECONDS   runs it, and keeps no times
 * TASK SIZE run SECONDS    runs it, at least once
 * TASK SIZE finish         verifies it, and gives its {@link Result}
 * </pre>
 */
final class Worker {
  // These mark the worker's lines among those that a library prints.
  static final String DONE = "@done ";
  static final String BUSY = "@busy ";
  static final String FAILED = "@failed ";

  private static final double BRIEF_MICROS = 1000;
  private static final PrintStream OUT = new PrintStream(System.out, true, UTF_8);

  private final Library library;
  private final long residentAtStart = status("VmRSS:");
  private final Map<String, Measurement> open = new HashMap<>();

  private record Measurement(Trial trial, DoubleStream.Builder micros) {}

  private Worker(Library library) {
    this.library = library;
  }

  /** Takes the contender and the device. */
  public static void main(String[] args) {
    try {
      Pulse.start(() -> OUT.println(BUSY));
      new Worker(library(Contender.valueOf(args[0]), args[1])).serve();
      System.exit(0);
    } catch (IOException | RuntimeException | Error e) {
      Throwable cause = e instanceof CompletionException && e.getCause() != null ? e.getCause() : e;
      cause.printStackTrace(OUT);
      OUT.println(FAILED + (cause instanceof WrongResult ? "wrong result" : "fails"));
      Runtime.getRuntime().halt(1);
    }
  }

  private static Library library(Contender contender, String device) {
    return switch (contender) {
      case CORE, COMPACT_HEADERS, ISOLATED -> new CoreLibrary(device);
      case DROP_IN, UNTIMED_DROP_IN, APARAPI -> new AparapiLibrary(device);
      case LWJGL -> new LwjglLibrary(device);
    };
  }

  private void serve() throws IOException {
    int jdk = Runtime.version().feature();
    OUT.println(DONE + new Setting(jdk, library.isCpu(), library.deviceName().strip()).line());
    var in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line = in.readLine(); line != null; line = in.readLine()) {
      OUT.println(DONE + answer(line.split(" ", -1)));
    }
  }

  private String answer(String[] words) {
    String key = words[0] + " " + words[1];
    if (words[2].equals("open")) {
      Trial trial = library.open(Task.valueOf(words[0]), Integer.parseInt(words[1]));
      open.put(key, new Measurement(trial, DoubleStream.builder()));
      return "";
    }
    Measurement measurement = Objects.requireNonNull(open.get(key), key);
    switch (words[2]) {
      case "warm" -> warm(measurement.trial(), Double.parseDouble(words[3]));
      case "run" -> run(measurement, Double.parseDouble(words[3]));
      case "finish" -> {
        open.remove(key);
        return finish(measurement).line();
      }
      default -> throw new IllegalArgumentException("unknown command " + words[2]);
    }
    return "";
  }

  /**
   * A library may need a few calls to learn of an array, so slow work gets time for four. Work so
   * brief that its Java counts gets time for the JIT compiler.
   */
  private static void warm(Trial trial, double seconds) {
    long start = System.nanoTime();
    int runs = 0;
    double micros = Double.MAX_VALUE;
    do {
      micros = Math.min(micros, sample(trial));
      runs++;
    } while (since(start) < (runs < 4 || micros < BRIEF_MICROS ? 6 * seconds : seconds));
  }

  private static void run(Measurement measurement, double seconds) {
    long start = System.nanoTime();
    do {
      measurement.micros().add(sample(measurement.trial()));
    } while (since(start) < seconds);
  }

  private static double sample(Trial trial) {
    trial.prepare().run();
    long start = System.nanoTime();
    trial.work().run();
    double seconds = since(start);
    Pulse.beat();
    return 1e6 * seconds / trial.operations();
  }

  private Result finish(Measurement measurement) {
    long growth = status("VmHWM:") - residentAtStart;
    measurement.trial().finish().run();
    double[] micros = measurement.micros().build().sorted().toArray();
    double median = (micros[(micros.length - 1) / 2] + micros[micros.length / 2]) / 2;
    return new Result(
        median, measurement.trial().tail().getAsDouble(), library.peakBytes(), growth, null);
  }

  static double since(long nanoTime) {
    return (System.nanoTime() - nanoTime) / 1e9;
  }

  /** The bytes that Linux gives under a heading of the process's status; elsewhere 0. */
  private static long status(String heading) {
    try {
      return Files.readAllLines(Path.of("/proc/self/status"), ISO_8859_1).stream()
          .filter(line -> line.startsWith(heading))
          .mapToLong(line -> 1024 * Long.parseLong(line.replaceAll("\\D", "")))
          .sum();
    } catch (IOException notLinux) {
      return 0;
    }
  }
}
