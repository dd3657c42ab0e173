package io.kernelbind.samples.benchmarks;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.Each;
import io.kernelbind.Out;
import io.kernelbind.Over;
import io.kernelbind.Reduce;
import io.kernelbind.Scope;
import io.kernelbind.Source;
import java.util.Arrays;
import java.util.stream.IntStream;

/** The tasks for the short forms, and for what they are compared with. */
final class ExpressionTrials {
  @Source(Library.SOURCE)
  interface Forms extends Binding {
    void twice(@Over float[] x, @Out float[] y);

    @Each("x -> 2 * x")
    float[] doubled(float[] x);

    @Each("(x, y) -> y = 2 * x")
    void doubled(DeviceArray<float[]> x, @Out DeviceArray<float[]> y);

    @Reduce("x -> x")
    float sum(DeviceArray<float[]> x);
  }

  private static final int STREAM_BLOCK = 1 << 14;

  private final Scope scope;
  private final Forms forms;
  private float[] y = {};
  private double sum;

  ExpressionTrials(Device device) {
    scope = device.scope();
    forms = scope.bind(Forms.class);
  }

  Trial open(Task task, int length) {
    float[] x = Doubling.input(length);
    y = new float[length];
    Runnable doubled = () -> Doubling.check(x, y);
    return switch (task) {
      case OVER_CALL -> trial(() -> forms.twice(x, y), doubled);
      case EACH_CALL -> trial(() -> y = forms.doubled(x), doubled);
      case STREAM_EACH -> trial(() -> blocks(x).forEach(from -> twice(x, from)), doubled);
      case STREAM_SUM ->
          trial(() -> sum = blocks(x).mapToDouble(from -> sum(x, from)).sum(), () -> checkSum(x));
      default -> resident(task, x);
    };
  }

  private Trial resident(Task task, float[] x) {
    DeviceArray<float[]> from = scope.upload(x);
    DeviceArray<float[]> to = scope.allocate(float[].class, x.length);
    return switch (task) {
      case RESIDENT_EACH ->
          trial(() -> forms.doubled(from, to), () -> Doubling.check(x, to.read()));
      case RESIDENT_SUM -> trial(() -> sum = forms.sum(from), () -> checkSum(x));
      default ->
          trial(
              () -> from.copyTo(to),
              () -> {
                if (!Arrays.equals(x, to.read())) {
                  throw new WrongResult("the copy", 0, 1);
                }
              });
    };
  }

  /** A loop over a block is vectorised, which a stream of single elements is not. */
  private static IntStream blocks(float[] x) {
    return IntStream.range(0, x.length / STREAM_BLOCK)
        .parallel()
        .map(block -> block * STREAM_BLOCK);
  }

  private void twice(float[] x, int from) {
    float[] to = y;
    for (int i = from; i < from + STREAM_BLOCK; i++) {
      to[i] = 2 * x[i];
    }
  }

  private static double sum(float[] x, int from) {
    double sum = 0;
    for (int i = from; i < from + STREAM_BLOCK; i++) {
      sum += x[i];
    }
    return sum;
  }

  private void checkSum(float[] x) {
    double exact = blocks(x).mapToDouble(from -> sum(x, from)).sum();
    if (!(Math.abs(sum - exact) <= 1e-6 * exact)) {
      throw new WrongResult("the sum", sum, exact);
    }
  }

  private Trial trial(Runnable work, Runnable check) {
    return new Trial(
        1,
        work,
        () -> {
          try (scope) {
            check.run();
          }
        });
  }
}
