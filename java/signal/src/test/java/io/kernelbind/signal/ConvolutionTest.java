package io.kernelbind.signal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;

import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.Scope;
import io.kernelbind.testing.Threads;
import io.kernelbind.testing.Witnessed;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Witnessed
class ConvolutionTest {
  private static final Weights DIGITS = Weights.of(new float[] {1, 10, 100});

  private final Device device = Device.best();
  private final Scope scope = device.scope();
  private final Convolution convolution = Convolution.on(device);

  @AfterEach
  void close() {
    convolution.close();
    scope.close();
  }

  @Test
  void theManualsExample() {
    int height = 2;
    int width = 3;
    float[] image = {0, 9, 0, 0, 0, 3};
    float[] signal = {1, 4, 9, 16};
    try (Convolution convolution = Convolution.on(device)) {
      float[] soft = convolution.gaussianBlur(image, 0.6, height, width);
      Weights difference = Weights.of(new float[] {-1, 0, 1});
      float[] slope = convolution.correlate(signal, difference, Edge.NEAREST);
      assertThat(slope).containsExactly(3, 8, 12, 7);
      // From scipy.ndimage.gaussian_filter.
      assertThat(soft)
          .containsExactly(
              new float[] {1.255958f, 5.040855f, 1.679244f, 0.264558f, 1.437783f, 2.321602f},
              within(1e-5f));
    }
  }

  @Test
  void eachEdgeAddsWhatItsPictureShows() {
    float[] x = {1, 2, 3, 4};
    assertThat(convolution.convolve(x, DIGITS, Edge.ZERO)).containsExactly(12, 123, 234, 340);
    assertThat(convolution.convolve(x, DIGITS, Edge.NEAREST)).containsExactly(112, 123, 234, 344);
    assertThat(convolution.convolve(x, DIGITS, Edge.REFLECT)).containsExactly(112, 123, 234, 344);
    assertThat(convolution.convolve(x, DIGITS, Edge.MIRROR)).containsExactly(212, 123, 234, 343);
    assertThat(convolution.convolve(x, DIGITS, Edge.WRAP)).containsExactly(412, 123, 234, 341);
    assertThat(convolution.convolve(x, DIGITS, Edge.FULL))
        .containsExactly(1, 12, 123, 234, 340, 400);
    assertThat(convolution.convolve(x, DIGITS, Edge.VALID)).containsExactly(123, 234);
    assertThat(convolution.correlate(x, DIGITS, Edge.VALID)).containsExactly(321, 432);
  }

  @Test
  void resultsAreRightInsideABatchOnAnyThread() throws InterruptedException {
    Threads.run(
        4,
        number ->
            device.batch(
                () -> {
                  DeviceArray<float[]> x = scope.upload(new float[] {1, 2, 3, (float) number});
                  try (DeviceArray<float[]> y = convolution.convolve(x, DIGITS, Edge.VALID)) {
                    assertThat(convolution.convolve(y.read(), DIGITS, Edge.ZERO))
                        .containsExactly(1460 + number, 14_600 + 10 * number);
                  }
                }));
  }

  @Test
  void weightsThatAreAProductGoAxisByAxis() {
    double[] product = new double[81];
    for (int i = 0; i < 81; i++) {
      product[i] = Math.sin(i % 9 + 1) * Math.cos(Math.floorDiv(i, 9));
    }
    assertThat(Weights.of(product, 9, 9).steps(Precision.DOUBLE)).hasSize(2);
    product[40] += 1e-9;
    assertThat(Weights.of(product, 9, 9).steps(Precision.DOUBLE)).hasSize(1);
    assertThat(Weights.of(product, 9, 9).steps(Precision.FLOAT)).hasSize(2);
    assertThat(Weights.of(new double[81], 9, 9).steps(Precision.FLOAT)).hasSize(1);
  }

  @Test
  void manyWeightsGoBySpectra() {
    Sizes reach = Sizes.of("", new int[] {1, 1, 4000}, 0);
    Window window = Window.of(1, reach.with(2, 10_000), reach, Edge.REFLECT, true);
    assertThat(Spectral.pays(reach, window)).isTrue();
    assertThat(Spectral.pays(reach.with(2, 25), window)).isFalse();
    var random = new Random(4);
    double[] x = Numbers.random(random, Precision.FLOAT, 10_000);
    double[] values = Numbers.random(random, Precision.FLOAT, 4000);
    Object found =
        Calls.convolve(
            convolution, Numbers.in(Precision.FLOAT, x), Weights.of(values), Edge.REFLECT);
    double[] expected =
        Definition.apply(x, new int[] {10_000}, values, new int[] {4000}, Edge.REFLECT, true);
    assertThat(Numbers.error(found, expected)).isLessThan(1e-6);
  }

  @ParameterizedTest
  @ValueSource(doubles = {Double.NaN, Double.NEGATIVE_INFINITY, 3e38})
  void whatSpoilsASpectrumStaysWithinTheWeightsReach(double odd) {
    int[] sizes = {10_001};
    int[] reach = {4000};
    var random = new Random(5);
    double[] x = Numbers.random(random, Precision.FLOAT, 2 * sizes[0]);
    Arrays.fill(x, 9000, 9003, odd);
    double[] values = random.doubles(reach[0], 0, 0.25).toArray();
    float[] found =
        convolution.convolve(
            (float[]) Numbers.in(Precision.FLOAT, x), Weights.of(values), Edge.ZERO, sizes);
    double[] expected = Definition.apply(x, sizes, values, reach, Edge.ZERO, true);
    for (int i = 0; i < found.length; i++) {
      if (Double.isFinite(expected[i])) {
        assertThat((double) found[i])
            .isCloseTo(expected[i], within(1e-3 + 1e-5 * Math.abs(expected[i])));
      } else {
        assertThat(Double.valueOf(found[i])).isEqualTo(Double.valueOf(expected[i]));
      }
    }
  }

  @Test
  void factorsOfWeightsDoNotOverflowBeforeTheirProduct() {
    float[] box = new float[81];
    Arrays.fill(box, 1f / 81);
    float[] x = new float[81];
    Arrays.fill(x, -1e38f);
    assertThat(Weights.of(box, 9, 9).steps(Precision.FLOAT)).hasSize(2);
    assertThat(convolution.correlate(x, Weights.of(box, 9, 9), Edge.NEAREST, 9, 9)[40])
        .isCloseTo(-1e38f, within(1e33f));
  }

  @Test
  void aFaintWeightIsNotFactoredAway() {
    float[] values = new float[81];
    values[40] = 1;
    values[0] = 1e-7f;
    assertThat(Weights.of(values, 9, 9).steps(Precision.FLOAT))
        .singleElement()
        .satisfies(step -> assertThat(step.values()[0]).isEqualTo(1e-7f));
  }

  @Test
  void misuseIsNamed() {
    float[] x = new float[6];
    assertThatIllegalArgumentException()
        .isThrownBy(() -> convolution.gaussianBlur(x, 1, 2, 2))
        .withMessageContainingAll("Convolution.gaussianBlur: x has 6 numbers", "need 4");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> convolution.gaussianBlur(x, Double.NaN))
        .withMessageContaining("sigma must be from 0");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> convolution.convolve(x, DIGITS, Edge.ZERO, 2, 3))
        .withMessageContaining("has the sizes 2 x 3, and the weights 3");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> convolution.convolve(x, DIGITS, Edge.VALID, 2))
        .withMessageContaining("VALID nowhere");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> convolution.correlate(x, DIGITS, null))
        .withMessage("Convolution.correlate: edge is null");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Weights.of(x, 2, 2))
        .withMessageContainingAll("has 6 numbers", "need 4");
    assertThatIllegalArgumentException().isThrownBy(() -> Weights.of(new float[0]));
    assertThatIllegalArgumentException().isThrownBy(() -> Weights.separable(new double[0]));
  }
}
