package io.kernelbind.samples.sgemm;

import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.KernelbindException;
import io.kernelbind.Scope;
import io.kernelbind.Usage;
import io.kernelbind.samples.Report;
import io.kernelbind.samples.Sample;
import io.kernelbind.tuner.Tuning;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The matrix product's command line. */
@Command(
    name = "sgemm",
    description =
        "Multiplies two random matrices. Each round sets up, multiplies and tears down on a thread"
            + " of its own. With KERNELBIND_LINGER=0, nothing is cached between rounds.")
public final class Sgemm extends Sample {
  private static final int TIMED_RUNS = 9;

  enum Peer {
    CLBLAST
  }

  private interface Product {
    void multiply(
        int m,
        int k,
        int n,
        DeviceArray<float[]> a,
        DeviceArray<float[]> b,
        DeviceArray<float[]> c);
  }

  @Option(
      names = "--size",
      paramLabel = "N|MxKxN",
      split = "x",
      hideParamSyntax = true,
      converter = Positive.class,
      description = "Multiply M x K by K x N. Default: 1024.")
  private @Nullable List<Integer> size;

  @Option(
      names = "--tune",
      arity = "0..1",
      paramLabel = "TRIALS",
      fallbackValue = "60",
      converter = Positive.class,
      description = "Try so many of the kernel's 243 shapes, and time the best too. Default: 60.")
  private int trials;

  @Option(names = "--keep", paramLabel = "FILE", description = "Keep what --tune finds in a file.")
  private @Nullable Path keep;

  @Option(names = "--with", paramLabel = "clblast", description = "Time CLBlast's product too.")
  private @Nullable Peer peer;

  private int roundsThatLeftNothing;

  /** Runs the sample. */
  public static void main(String[] args) {
    System.exit(new Sgemm().execute(args));
  }

  @Override
  protected void run(Report report) throws Exception {
    List<Integer> sides = sides();
    Matrix a = Matrix.random(sides.get(0), sides.get(1), 1);
    Matrix b = Matrix.random(sides.get(1), sides.get(2), 2);
    Device device = device();
    report.note("%dx%d by %dx%d on %s", a.rows, a.columns, b.rows, b.columns, device.name());
    Matrix product;
    try (var multiplier = new Multiplier(device)) {
      product = measure("Untuned", multiplier::multiply, a, b, report);
    }
    if (peer != null) {
      measure("CLBlast", new ClBlast(device)::multiply, a, b, report);
    }
    if (trials > 0) {
      Tuning tuning =
          Multiplier.tune(
              device,
              a,
              b,
              tuner ->
                  (keep == null ? tuner : tuner.keepIn(keep))
                      .limit(trials)
                      .progress(System.err::println));
      try (var multiplier = new Multiplier(device, tuning.best()::get)) {
        measure("Tuned", multiplier::multiply, a, b, report);
      }
      report.note("%s", tuning);
    }

    repeat(
        report,
        round -> {
          onNewThread(() -> cycle(device, a, b, product, report));
          Usage usage = device.usage();
          if (usage.objects() + usage.idleObjects() == 0) {
            roundsThatLeftNothing++;
          }
        });
    report.note(
        "Rounds that left nothing, not even in the cache: %,d of %,d",
        roundsThatLeftNothing, repeat());
  }

  private static void cycle(Device device, Matrix a, Matrix b, Matrix expected, Report report) {
    try (var multiplier = new Multiplier(device)) {
      if (!Arrays.equals(multiplier.multiply(a, b).values, expected.values)) {
        throw new KernelbindException("the product differs from one round to the next");
      }
      report.add(multiplier.profile());
    }
  }

  /** Reports the rate on device arrays, at its best of a few runs, and returns the product. */
  private Matrix measure(String name, Product way, Matrix a, Matrix b, Report report) {
    var product = new Matrix(a.rows, b.columns);
    try (Scope scope = device().scope()) {
      var on = Stream.of(a, b, product).map(matrix -> scope.upload(matrix.values)).toList();
      long least = Long.MAX_VALUE;
      for (int i = 0; i < TIMED_RUNS; i++) {
        long start = System.nanoTime();
        way.multiply(a.rows, a.columns, b.columns, on.get(0), on.get(1), on.get(2));
        least = Math.min(least, System.nanoTime() - start);
      }
      on.get(2).read(product.values);
      report.note(
          "%s: %,.1f GFLOP/s, relative error %.1e",
          name, 2.0 * a.rows * a.columns * b.columns / least, product.errorAsProductOf(a, b));
      return product;
    }
  }

  private static void onNewThread(Runnable work) throws InterruptedException, ExecutionException {
    var task = new FutureTask<>(work, true);
    var thread = new Thread(task, "sgemm");
    thread.start();
    thread.join();
    try {
      task.get();
    } catch (ExecutionException e) {
      if (e.getCause() instanceof RuntimeException cause) {
        throw cause;
      }
      throw e;
    }
  }

  private List<Integer> sides() {
    List<Integer> given = size == null ? List.of(1024) : size;
    return switch (given.size()) {
      case 1 -> List.of(given.get(0), given.get(0), given.get(0));
      case 3 -> given;
      default ->
          throw new IllegalArgumentException("--size takes one number, or three as in 300x200x100");
    };
  }
}
