package io.kernelbind.samples.benchmarks;

import io.kernelbind.Device;
import io.kernelbind.Kept;
import io.kernelbind.Parallel;
import java.nio.FloatBuffer;
import java.util.Objects;
import java.util.function.IntConsumer;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The tasks for lambdas. The same lambda runs on the device, on the JVM, or in a stream. */
final class LambdaTrials {
  private static final int SAMPLES = 500;

  private final boolean isCpu;

  /** Null for a parallel stream. */
  private final @Nullable Parallel parallel;

  private double sum;

  private LambdaTrials(Device device, @Nullable Parallel parallel) {
    this.isCpu = device.kind() == Device.Kind.CPU;
    this.parallel = parallel;
  }

  @SuppressWarnings("EnumOrdinal") // A task comes with one number.
  static Trial open(Device device, Task task, int size) {
    Parallel parallel =
        switch (task) {
          case STREAM_CALL, STREAM_CLASSIC, STREAM_PATHS, STREAM_OPTIONS -> null;
          case JVM_CALL, JVM_CLASSIC -> Parallel.onJvm();
          default -> Parallel.on(device);
        };
    var trials = new LambdaTrials(device, parallel);
    return switch (task) {
      case LAMBDA_CLASSIC, JVM_CLASSIC, STREAM_CLASSIC -> trials.classic(Classic.values()[size]);
      case LAMBDA_PATHS, STREAM_PATHS -> trials.paths(size);
      case LAMBDA_OPTIONS, STREAM_OPTIONS -> trials.options(size);
      case KEPT_EACH, KEPT_SUM -> trials.kept(task, size);
      default -> trials.twice(size);
    };
  }

  private Trial twice(int length) {
    float[] x = Doubling.input(length);
    float[] y = new float[length];
    Runnable call = () -> forEach(length, i -> y[i] = 2 * x[i]);
    return trial(call, () -> Doubling.verify(FloatBuffer.wrap(x), FloatBuffer.wrap(y), call));
  }

  private Trial kept(Task task, int length) {
    Parallel keeper = Objects.requireNonNull(parallel);
    float[] x = Doubling.input(length);
    keeper.keep(x);
    if (task == Task.KEPT_SUM) {
      return summing(length, i -> x[i]);
    }
    float[] y = new float[length];
    Kept doubled = keeper.keep(y);
    return trial(
        () -> forEach(length, i -> y[i] = 2 * x[i]),
        () -> {
          doubled.download();
          Doubling.check(x, y);
        });
  }

  private Trial classic(Classic classic) {
    int n = classic.size(isCpu);
    int items = classic.items(n);
    float[] x = Doubling.input(classic.length(n));
    float[] y = x.clone();
    IntConsumer body =
        switch (classic) {
          case SAXPY -> i -> y[i] = 2.5f * x[i] + y[i];
          case MANDELBROT -> i -> y[i] = Classics.stepsToEscape(i, n);
          case MATMUL -> i -> y[i] = Classics.dot(x, i / n, i % n, n);
          case NBODY -> i -> y[i] = Classics.pull(x, i, n);
          case BLUR -> i -> y[i] = Classics.blurred(x, i, n);
        };
    return trial(
        () -> forEach(items, body),
        () -> {
          System.arraycopy(x, 0, y, 0, x.length);
          forEach(items, body);
          compare(y, items, i -> Classics.onJvm(classic, x, i, n), 0);
        });
  }

  private Trial paths(int count) {
    return summing(count, Pricing::asianPayoff);
  }

  private Trial options(int count) {
    float[] spots = Doubling.input(count);
    float[] prices = new float[count];
    return trial(
        () -> forEach(count, i -> prices[i] = Pricing.call(spots[i])),
        () -> compare(prices, count, i -> Pricing.call(spots[i]), 1e-5));
  }

  private Trial summing(int count, IntToDoubleFunction value) {
    return trial(
        () -> sum = parallel != null ? parallel.sum(count, value) : streamSum(count, value),
        () -> {
          double expected = streamSum(count, value);
          if (!(Math.abs(sum - expected) <= 1e-9 * expected)) {
            throw new WrongResult("the sum", sum, expected);
          }
        });
  }

  private void forEach(int count, IntConsumer body) {
    if (parallel != null) {
      parallel.forEach(count, body);
    } else {
      IntStream.range(0, count).parallel().forEach(body);
    }
  }

  private static double streamSum(int count, IntToDoubleFunction value) {
    return IntStream.range(0, count).parallel().mapToDouble(value).sum();
  }

  private static void compare(float[] y, int count, IntToDoubleFunction right, double tolerance) {
    for (long sample = 0; sample < SAMPLES; sample++) {
      int i = (int) (sample * 0x9E3779B1L % count);
      if (!(Math.abs(y[i] - right.applyAsDouble(i)) <= tolerance)) {
        throw new WrongResult("element " + i, y[i], right.applyAsDouble(i));
      }
    }
  }

  private Trial trial(Runnable work, Runnable check) {
    return new Trial(
        1,
        work,
        () -> {
          try (parallel) {
            check.run();
          }
        });
  }
}
