package io.kernelbind.samples.benchmarks;

import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.Scope;
import io.kernelbind.signal.Convolution;
import io.kernelbind.signal.Fft;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jtransforms.fft.FloatFFT_1D;
import org.jtransforms.fft.FloatFFT_2D;

/** The tasks for transforms and the blur, on random floats. Each is checked by its definition. */
final class SignalTrials {
  private static final int SIGMA = 3;

  private SignalTrials() {}

  static Trial resident(Device device, Transform transform) {
    float[] input = random(transform.floats());
    Scope scope = device.scope();
    Fft fft = Fft.on(device);
    DeviceArray<float[]> source = scope.upload(input);
    DeviceArray<float[]> z = scope.upload(input);
    return new Trial(
        1,
        () -> source.copyTo(z),
        () -> fft.forward(z, transform.sizes()),
        () -> {
          try (scope;
              fft) {
            check(transform, input, z.read());
          }
        });
  }

  static Trial onJavaArray(Device device, Transform transform) {
    Fft fft = Fft.on(device);
    return inPlace(transform, z -> fft.forward(z, transform.sizes()), fft::close);
  }

  /**
   * For one or two axes. It shares a long transform among all cores, and a stream shares a batch.
   */
  static Trial jtransforms(Transform transform) {
    int[] n = transform.sizes();
    Consumer<float[]> work =
        n.length == 1 ? rows(transform.count(), n[0]) : new FloatFFT_2D(n[0], n[1])::complexForward;
    return inPlace(transform, work, () -> {});
  }

  private static Consumer<float[]> rows(int count, int length) {
    var plan = new FloatFFT_1D(length);
    return z ->
        IntStream.range(0, count)
            .parallel()
            .forEach(row -> plan.complexForward(z, 2 * length * row));
  }

  private static Trial inPlace(Transform transform, Consumer<float[]> work, Runnable close) {
    float[] input = random(transform.floats());
    float[] z = new float[input.length];
    return new Trial(
        1,
        () -> System.arraycopy(input, 0, z, 0, z.length),
        () -> work.accept(z),
        () -> {
          close.run();
          check(transform, input, z);
        });
  }

  static Trial blur(Device device, int side) {
    float[] input = random(side * side);
    Convolution convolution = Convolution.on(device);
    DeviceArray<float[]> image = device.upload(input);
    return new Trial(
        1,
        () -> convolution.gaussianBlur(image, SIGMA, side, side).dispose(),
        () -> {
          try (image;
              convolution;
              DeviceArray<float[]> blurred = convolution.gaussianBlur(image, SIGMA, side, side)) {
            checkBlur(input, blurred.read(), side, side / 3 * (side + 1));
          }
        });
  }

  /** Checks the real part of one element of the last transform. */
  private static void check(Transform transform, float[] input, float[] found) {
    int elements = transform.elements();
    int first = input.length - 2 * elements;
    int bin = (int) (elements * 0.618034);
    double expected =
        IntStream.range(0, elements)
            .parallel()
            .mapToDouble(
                i -> {
                  double angle = angle(transform.sizes(), i, bin);
                  return input[first + 2 * i] * Math.cos(angle)
                      + input[first + 2 * i + 1] * Math.sin(angle);
                })
            .sum();
    if (!(Math.abs(found[first + 2 * bin] - expected) < 1e-4 * Math.sqrt(elements))) {
      throw new WrongResult("element " + bin, found[first + 2 * bin], expected);
    }
  }

  private static double angle(int[] sizes, long index, long bin) {
    double turns = 0;
    long stride = 1;
    for (int axis = sizes.length - 1; axis >= 0; stride *= sizes[axis--]) {
      turns += (double) ((index / stride) * (bin / stride) % sizes[axis]) / sizes[axis];
    }
    return 2 * Math.PI * turns;
  }

  private static void checkBlur(float[] input, float[] found, int side, int at) {
    double sum = 0;
    double weights = 0;
    for (int y = -4 * SIGMA; y <= 4 * SIGMA; y++) {
      for (int x = -4 * SIGMA; x <= 4 * SIGMA; x++) {
        double weight = Math.exp(-(x * x + y * y) / (2.0 * SIGMA * SIGMA));
        sum += weight * input[at + y * side + x];
        weights += weight;
      }
    }
    if (!(Math.abs(found[at] - sum / weights) < 1e-6)) {
      throw new WrongResult("element " + at, found[at], sum / weights);
    }
  }

  private static float[] random(int length) {
    var random = new Random(1);
    float[] values = new float[length];
    for (int i = 0; i < length; i++) {
      values[i] = random.nextFloat() - 0.5f;
    }
    return values;
  }
}
