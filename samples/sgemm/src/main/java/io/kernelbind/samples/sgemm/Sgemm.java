package io.kernelbind.samples.sgemm;

import io.kernelbind.Device;
import io.kernelbind.KernelbindException;
import io.kernelbind.Profile;
import io.kernelbind.Usage;
import io.kernelbind.samples.Report;
import io.kernelbind.samples.Sample;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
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
  private static final int TIMED_RUNS = 3;

  @Option(
      names = "--size",
      paramLabel = "N|MxKxN",
      split = "x",
      hideParamSyntax = true,
      converter = Positive.class,
      description = "Multiply M x K by K x N. Default: 1024.")
  private @Nullable List<Integer> size;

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
    Matrix product = measure(device, a, b, report);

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

  /** Reports the rate of the kernel alone, at its best of a few runs, and returns the product. */
  private static Matrix measure(Device device, Matrix a, Matrix b, Report report) {
    try (var multiplier = new Multiplier(device)) {
      Matrix product = multiplier.multiply(a, b);
      for (int i = 1; i < TIMED_RUNS; i++) {
        product = multiplier.multiply(a, b);
      }
      long nanoseconds =
          multiplier.profile().latest().stream()
              .flatMap(call -> call.events().stream())
              .filter(event -> event.kind() == Profile.Event.Kind.KERNEL)
              .mapToLong(event -> event.end() - event.start())
              .min()
              .orElseThrow();
      report.note(
          "%dx%d by %dx%d on %s: %,.1f GFLOP/s, relative error %.1e",
          a.rows,
          a.columns,
          b.rows,
          b.columns,
          device.name(),
          2.0 * a.rows * a.columns * b.columns / nanoseconds,
          product.errorAsProductOf(a, b));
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
