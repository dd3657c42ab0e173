package io.kernelbind.soak;

import io.kernelbind.Device;
import io.kernelbind.KernelbindException;
import io.kernelbind.testing.Await;
import io.kernelbind.testing.Threads;
import io.kernelbind.testing.Witness;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;

/** Runs a mixed load for a while, plots what it holds, and ends with status 1 if anything grows. */
public final class Soak {
  private static final String USAGE = "Usage: soak [MINUTES] [-o PLOT.svg]";
  static final int THREADS = 8;
  static final int WARM_UP_ROUNDS = 16;
  private static final Duration SETTLING = Duration.ofMinutes(1);

  private final Device device;
  private final List<Trend> trends = new ArrayList<>();
  private final LongAdder tasksDone = new LongAdder();

  Soak(Device device) {
    this.device = device;
    trends.add(new Trend(Gauge.driverObjects(device)));
    Gauge.nativeMemory().map(Trend::new).ifPresent(trends::add);
    trends.add(new Trend(Gauge.heap()));
  }

  public static void main(String[] args) throws InterruptedException {
    double minutes = 5;
    Path plot = Path.of("soak.svg");
    for (int i = 0; i < args.length; i++) {
      if (args[i].equals("-o") && i + 1 < args.length) {
        plot = Path.of(args[++i]);
      } else if (args[i].matches("\\d*\\.?\\d+") && Double.parseDouble(args[i]) > 0) {
        minutes = Double.parseDouble(args[i]);
      } else {
        quit(
            "Expected a number of minutes above zero, or -o and a file: " + args[i] + "\n" + USAGE);
      }
    }
    Path folder = plot.toAbsolutePath().getParent();
    if (Files.isDirectory(plot) || !Files.isDirectory(folder) || !Files.isWritable(folder)) {
      quit("Cannot write the plot to " + plot + ".");
    }
    try {
      Duration duration = Duration.ofMillis(Math.round(minutes * 60_000));
      System.exit(new Soak(Device.best()).passes(duration, plot) ? 0 : 1);
    } catch (IOException | KernelbindException e) {
      quit(e.toString());
    }
  }

  private static void quit(String why) {
    System.err.println(why);
    System.exit(2);
  }

  private boolean passes(Duration duration, Path plot) throws IOException, InterruptedException {
    System.out.println("Soaking " + device.name() + " with " + THREADS + " threads.");
    try (MixedLoad load = new MixedLoad(device)) {
      run(load.tasks(), duration);
    }
    String title = String.format(Locale.ROOT, "%,d tasks on %s", tasksDone.sum(), device.name());
    Files.writeString(plot, Plot.of(title, trends));
    System.out.println(title + ", plotted in " + plot);
    trends.forEach(System.out::println);

    long left = objectsLeft();
    System.out.println("Driver objects left after disposal: " + left);
    String misuses = Witness.isPresent() ? Witness.text("misuses") : "";
    if (!misuses.isEmpty()) {
      System.out.println("The driver was misused:\n" + misuses);
    }
    boolean passed = left == 0 && misuses.isEmpty() && trends.stream().allMatch(Trend::isFlat);
    System.out.println(passed ? "PASSED" : "FAILED");
    return passed;
  }

  private long objectsLeft() {
    Gauge objects = trends.get(0).gauge();
    Await.within(
        Duration.ofSeconds(1),
        () -> {
          device.trim();
          return objects.reading().getAsDouble() == 0;
        });
    return (long) objects.reading().getAsDouble();
  }

  /**
   * No warm-up can make sure that threads have collided in every way, or that the JVM and the
   * driver have compiled all that they will. Such a rise stops and a leak does not, so a short run
   * that shows one counts as warm-up, once.
   */
  List<Trend> run(List<Consumer<Random>> tasks, Duration duration) throws InterruptedException {
    warmUp(tasks);
    measure(tasks, duration);
    if (duration.compareTo(SETTLING) < 0 && !trends.stream().allMatch(Trend::isFlat)) {
      trends.forEach(System.out::println);
      System.out.println("That may be warm-up. Measuring again.");
      trends.replaceAll(trend -> new Trend(trend.gauge()));
      measure(tasks, duration);
    }
    return trends;
  }

  /** Works in spells, each on new threads, and reads the gauges between them. */
  private void measure(List<Consumer<Random>> tasks, Duration duration)
      throws InterruptedException {
    int spells = (int) Math.max(20, Math.min(120, duration.toSeconds() / 2));
    long start = System.nanoTime();
    for (int spell = 1; spell <= spells; spell++) {
      work(tasks, spell, start + duration.toNanos() / spells * spell);
      double minutes = (System.nanoTime() - start) / 60e9;
      read(minutes);
      if (spell % 10 == 0) {
        System.out.printf(Locale.ROOT, "%6.1f min %,12d tasks%n", minutes, tasksDone.sum());
      }
    }
  }

  /**
   * Runs each kind of task on all threads at once. The driver compiles at the first launches, and
   * an open binding gains a queue and kernel objects whenever more threads than before collide on
   * it. Neither is growth.
   */
  private static void warmUp(List<Consumer<Random>> tasks) throws InterruptedException {
    for (Consumer<Random> task : tasks) {
      Threads.run(
          THREADS,
          number -> {
            Random random = new Random(number);
            for (int round = 0; round < WARM_UP_ROUNDS; round++) {
              task.accept(random);
            }
          });
    }
  }

  private void work(List<Consumer<Random>> tasks, long spell, long until)
      throws InterruptedException {
    Threads.run(
        THREADS,
        number -> {
          Random random = new Random(spell * THREADS + number);
          do {
            tasks.get(random.nextInt(tasks.size())).accept(random);
            tasksDone.increment();
          } while (System.nanoTime() - until < 0);
        });
  }

  private void read(double minutes) {
    double[] cached = collectAndRead();
    device.trim();
    double[] trimmed = collectAndRead();
    for (int i = 0; i < trends.size(); i++) {
      trends.get(i).add(new Trend.Point(minutes, cached[i], trimmed[i]));
    }
  }

  private double[] collectAndRead() {
    System.gc();
    return trends.stream().mapToDouble(it -> it.gauge().reading().getAsDouble()).toArray();
  }
}
