package io.kernelbind.signal;

import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import java.util.Arrays;
import java.util.List;

/**
 * Convolution and correlation of signals, images and volumes, on one device. Any thread may call
 * them, inside a batch too.
 *
 * <pre>{@code
 * try (Convolution convolution = Convolution.on(device)) {
 *   float[] soft = convolution.gaussianBlur(image, 3.0, height, width);
 *   float[] slope = convolution.correlate(signal, Weights.of(new float[] {-1, 0, 1}), Edge.NEAREST);
 * }
 * }</pre>
 *
 * <p>Sizes and batches are as for {@link Fft}. A result is a new array that lies where its input
 * does, and a Java array may be larger than the device.
 *
 * <p>Each call takes the way that is least work: the definition, one axis after another, or
 * spectra. Those are for hundreds of weights or more. With them, rounding errors are relative to
 * the largest results. Data with a NaN or an infinity gets the definition's results, in its time.
 */
public final class Convolution implements AutoCloseable {
  private final Engine engine;

  Convolution(Engine engine) {
    this.engine = engine;
  }

  /** The convolutions for a device. The first with each size of weights builds kernels. */
  public static Convolution on(Device device) {
    return new Convolution(Engine.on("Convolution", device));
  }

  /** Each result is the sum over {@code j} of {@code weights[j] * x[i + centre - j]}. */
  public float[] convolve(float[] x, Weights weights, Edge edge, int... sizes) {
    return apply("convolve", x, weights, edge, sizes, true);
  }

  /** As {@link #convolve(float[], Weights, Edge, int...)}. */
  public double[] convolve(double[] x, Weights weights, Edge edge, int... sizes) {
    return apply("convolve", x, weights, edge, sizes, true);
  }

  /**
   * As {@link #convolve(float[], Weights, Edge, int...)}. The result joins the input's scope, if
   * any.
   */
  public <A> DeviceArray<A> convolve(DeviceArray<A> x, Weights weights, Edge edge, int... sizes) {
    return apply("convolve", x, weights, edge, sizes, true);
  }

  /** Each result is the sum over {@code j} of {@code weights[j] * x[i - centre + j]}. */
  public float[] correlate(float[] x, Weights weights, Edge edge, int... sizes) {
    return apply("correlate", x, weights, edge, sizes, false);
  }

  /** As {@link #correlate(float[], Weights, Edge, int...)}. */
  public double[] correlate(double[] x, Weights weights, Edge edge, int... sizes) {
    return apply("correlate", x, weights, edge, sizes, false);
  }

  /**
   * As {@link #correlate(float[], Weights, Edge, int...)}. The result joins the input's scope, if
   * any.
   */
  public <A> DeviceArray<A> correlate(DeviceArray<A> x, Weights weights, Edge edge, int... sizes) {
    return apply("correlate", x, weights, edge, sizes, false);
  }

  /**
   * Convolves with the same {@linkplain Weights#gaussian Gaussian} along each axis, and with {@link
   * Edge#REFLECT}.
   */
  public float[] gaussianBlur(float[] x, double sigma, int... sizes) {
    return blur(x, sigma, sizes);
  }

  /** As {@link #gaussianBlur(float[], double, int...)}. */
  public double[] gaussianBlur(double[] x, double sigma, int... sizes) {
    return blur(x, sigma, sizes);
  }

  /**
   * As {@link #gaussianBlur(float[], double, int...)}. The result joins the input's scope, if any.
   */
  public <A> DeviceArray<A> gaussianBlur(DeviceArray<A> x, double sigma, int... sizes) {
    return blur(x, sigma, sizes);
  }

  /**
   * Releases the plans, each as soon as no call uses it. Any thread may call it, any number of
   * times.
   */
  public void dispose() {
    engine.plans.close();
  }

  /** The same as {@link #dispose}. */
  @Override
  public void close() {
    dispose();
  }

  private <A> A blur(A x, double sigma, int[] sizes) {
    double[] sigmas = new double[Sizes.of("Convolution.gaussianBlur: x", sizes, 1).rank()];
    Arrays.fill(sigmas, sigma);
    Weights bell = Weights.gaussian("Convolution.gaussianBlur: sigma", sigmas);
    return apply("gaussianBlur", x, bell, Edge.REFLECT, sizes, false);
  }

  private <A> A apply(
      String method, A array, Weights weights, Edge edge, int[] given, boolean flipped) {
    Operand x = engine.operand(method, "x", array);
    if (weights == null || edge == null) {
      throw new IllegalArgumentException(
          "Convolution.%s: %s is null".formatted(method, weights == null ? "weights" : "edge"));
    }
    Sizes sizes = Sizes.of(x.label(), given, x.length());
    long count = sizes.countIn(x, sizes.elements());
    checkFit(x, sizes, weights.sizes, edge);
    Sizes reach = weights.sizes.asVolume();
    Window window = Window.of(count, sizes.asVolume(), reach, edge, flipped);
    List<Taps> steps =
        weights.steps(x.precision()).stream().map(step -> flipped ? step.flipped() : step).toList();
    var correlation = new Correlation(engine, reach, steps);
    long scratch = count == 0 ? 0 : correlation.scratch(window);
    return Operand.like(
        array,
        engine.result(x, window.outputs(), scratch, y -> run(correlation, x, y, window, scratch)));
  }

  private static void checkFit(Operand x, Sizes sizes, Sizes weights, Edge edge) {
    if (sizes.rank() != weights.rank()) {
      throw x.invalid(
          "has the sizes %s, and the weights %s; give as many of one as of the other",
          sizes, weights);
    }
    for (int axis = 0; axis < sizes.rank(); axis++) {
      if (edge == Edge.VALID && weights.length(axis) > sizes.length(axis)) {
        throw x.invalid(
            "has the sizes %s, so weights of %s are VALID nowhere; take another edge",
            sizes, weights);
      }
    }
  }

  private void run(Correlation correlation, Operand x, Operand y, Window window, long scratch) {
    if (window.count() == 0) {
      return;
    }
    long bytes = x.travellingBytes() + y.travellingBytes() + scratch * x.precision().bytes;
    if (engine.hasRoom(bytes)) {
      engine.reserving(bytes, () -> correlation.run(x, y, window));
    } else {
      Engine.outsideBatch(new Tiles(correlation, x, y, window)::run);
    }
  }
}
