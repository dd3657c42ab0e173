package io.kernelbind.signal;

import static org.assertj.core.api.Assertions.assertThat;

import io.kernelbind.Device;
import java.util.Arrays;
import java.util.Random;

/** What must hold for any sizes, tried on seeded numbers. */
final class Properties implements AutoCloseable {
  private final Fft fft;
  private final Convolution convolution;
  private final Precision precision;
  private final Random random;

  Properties(Device device, Shape shape, Precision precision, long seed) {
    this.fft = new Fft(new Engine("Fft", device, shape));
    this.convolution = new Convolution(new Engine("Convolution", device, shape));
    this.precision = precision;
    this.random = new Random(seed);
  }

  /** A batch agrees with the definition and with JTransforms, and the inverse brings it back. */
  void checkComplex(int count, int... sizes) {
    var exact = new Exact(sizes);
    double[] input = Numbers.random(random, precision, 2 * count * exact.elements);
    Object z = Numbers.in(precision, input);
    Calls.forward(fft, z, sizes);
    Exact.Bin bin = exact.bin(input, random.nextInt(input.length / 2));
    assertThat(Math.sqrt(bin.squaredError(Numbers.widen(z)) / exact.elements))
        .as("element %s of %s", bin.index(), Arrays.toString(sizes))
        .isLessThan(20 * precision.epsilon);
    assertClose("forward", sizes, z, Peer.forward(Precision.DOUBLE, input, sizes));
    Calls.inverse(fft, z, sizes);
    assertClose("inverse", sizes, z, input);
  }

  /** A half spectrum is part of the complex one, and the inverse leaves it as it is. */
  void checkReal(int count, int... sizes) {
    double[] input = Numbers.random(random, precision, count * Numbers.product(sizes));
    double[] widened = new double[2 * input.length];
    Arrays.setAll(widened, i -> i % 2 == 0 ? input[i / 2] : 0);
    double[] full = Peer.forward(Precision.DOUBLE, widened, sizes);
    int width = sizes[sizes.length - 1];
    int kept = 2 * (width / 2 + 1);
    double[] half = new double[input.length / width * kept];
    Arrays.setAll(half, i -> full[i / kept * 2 * width + i % kept]);

    Object spectrum = Calls.forwardReal(fft, Numbers.in(precision, input), sizes);
    assertClose("forwardReal", sizes, spectrum, half);
    double[] before = Numbers.widen(spectrum).clone();
    assertClose("inverseReal", sizes, Calls.inverseReal(fft, spectrum, sizes), input);
    assertThat(Arrays.mismatch(Numbers.widen(spectrum), before)).isNegative();
  }

  /** Both operations agree with the definition at those edges. */
  void checkConvolution(int count, int[] sizes, int[] reach, boolean separable, Edge... edges) {
    double[] x = Numbers.random(random, precision, count * Numbers.product(sizes));
    double[] values =
        separable ? product(reach) : Numbers.random(random, precision, Numbers.product(reach));
    Weights weights = Weights.of(values, reach);
    for (Edge edge : edges) {
      boolean convolve = random.nextBoolean();
      Object input = Numbers.in(precision, x);
      Object y =
          convolve
              ? Calls.convolve(convolution, input, weights, edge, sizes)
              : Calls.correlate(convolution, input, weights, edge, sizes);
      String what = "%s by %s at %s".formatted(convolve ? "convolve" : "correlate", weights, edge);
      assertClose(what, sizes, y, Definition.apply(x, sizes, values, reach, edge, convolve));
    }
  }

  private double[] product(int[] reach) {
    double[] values = {1};
    for (int length : reach) {
      double[] before = values;
      double[] line = Numbers.random(random, precision, length);
      values = new double[before.length * length];
      Arrays.setAll(values, i -> before[i / length] * line[i % length]);
    }
    return values;
  }

  private void assertClose(String what, int[] sizes, Object found, double[] expected) {
    // For doubles, most of that is the error of what is expected.
    double allowed = (precision == Precision.FLOAT ? 12 : 60) * precision.epsilon;
    assertThat(Numbers.error(found, expected))
        .as("%s of %s %ss", what, Arrays.toString(sizes), precision.typeName())
        .isLessThan(allowed);
  }

  @Override
  public void close() {
    fft.close();
    convolution.close();
  }
}
