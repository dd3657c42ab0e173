package io.kernelbind.signal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.within;

import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.Parallel;
import io.kernelbind.Scope;
import io.kernelbind.testing.NotOnMesa;
import io.kernelbind.testing.Threads;
import io.kernelbind.testing.Witnessed;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The API. Its tests share a few sizes, since each is a build. */
@Witnessed
class FftTest {
  private final Device device = Device.best();
  private final Scope scope = device.scope();
  private final Fft fft = Fft.on(device);

  @AfterEach
  void close() {
    fft.close();
    scope.close();
  }

  @Test
  void theManualsExample() {
    int height = 2;
    int width = 4;
    float[] image = {1, 2, 3, 4, 0, 0, 0, 8};
    float[] z = {1, 0, 0, 1, 0, 0, 0, 0};
    try (Fft fft = Fft.on(device)) {
      fft.forward(z); // in place: real, imaginary, real, imaginary, ...
      float[] spectrum = fft.forwardReal(image, height, width);
      float[] again = fft.inverseReal(spectrum, height, width);
      assertThat(spectrum)
          .containsExactly(new float[] {18, 0, -2, 10, -10, 0, 2, 0, -2, -6, 6, 0}, within(1e-6f));
      assertThat(again).containsExactly(image, within(1e-6f));
    }
    assertThat(z).containsExactly(new float[] {1, 1, 2, 0, 1, -1, 0, 0}, within(0f));
  }

  @Test
  void deviceArraysAndTheirSlicesAreTransformedWhereTheyLie() {
    DeviceArray<float[]> z = scope.upload(new float[] {9, 1, 0, 0, 1, 0, 0, 0, 0, 9});
    fft.forward(z.slice(1, 8));
    assertThat(z.read()).containsExactly(new float[] {9, 1, 1, 2, 0, 1, -1, 0, 0, 9}, within(0f));
    try (DeviceArray<float[]> spectrum = fft.forwardReal(scope.upload(new float[] {1, 2, 3, 4}));
        DeviceArray<float[]> again = fft.inverseReal(spectrum)) {
      assertThat(spectrum.read()).containsExactly(new float[] {10, 0, -2, 2, -2, 0}, within(1e-6f));
      assertThat(again.read()).containsExactly(new float[] {1, 2, 3, 4}, within(1e-6f));
    }
  }

  @Test
  void aResultJoinsTheScopeOfItsInput() {
    DeviceArray<float[]> spectrum;
    try (Scope inner = device.scope()) {
      spectrum = fft.forwardReal(inner.upload(new float[] {1, 2, 3, 4}));
      assertThat(spectrum.read()).hasSize(6);
    }
    assertThatIllegalStateException().isThrownBy(spectrum::read);
  }

  @Test
  @NotOnMesa
  void aBatchSharesItsArraysWithLambdasAndGivesResultsAtOnce() {
    float[] x = {1, 2, 3, 4};
    float[] spectrum = new float[6];
    try (Parallel parallel = Parallel.on(device)) {
      device.batch(
          () -> {
            fft.forwardReal(x, spectrum);
            parallel.forEach(6, i -> spectrum[i] *= 2);
            fft.inverseReal(spectrum, x);
            assertThat(x).containsExactly(1, 2, 3, 4);
            assertThat(fft.forwardReal(x)[0]).isEqualTo(20);
          });
    }
    assertThat(x).containsExactly(new float[] {2, 4, 6, 8}, within(1e-6f));
  }

  @Test
  void aPlanOutlastsTheFailedBatchThatMadeIt() {
    float[] x = {1, 2, 3, 4};
    float[] spectrum = new float[6];
    assertThatIllegalStateException()
        .isThrownBy(
            () ->
                device.batch(
                    () -> {
                      fft.forwardReal(x, spectrum);
                      throw new IllegalStateException("given up");
                    }))
        .withMessage("given up");
    assertThat(spectrum).containsOnly(0);
    assertThat(fft.forwardReal(x))
        .containsExactly(new float[] {10, 0, -2, 2, -2, 0}, within(1e-6f));
  }

  @Test
  void threadsShareOne() throws InterruptedException {
    Threads.run(
        6,
        number -> {
          var random = new Random(number);
          for (int round = 0; round < 20; round++) {
            double[] z = Numbers.random(random, Precision.FLOAT, 16 * (1 + random.nextInt(20)));
            float[] found = (float[]) Numbers.in(Precision.FLOAT, z);
            fft.forward(found, 2, 4);
            assertThat(Numbers.error(found, Peer.forward(Precision.DOUBLE, z, 2, 4)))
                .isLessThan(1e-6);
          }
        });
  }

  @Test
  void emptyArraysAreBatchesOfNone() {
    fft.forward(new float[0], 8);
    assertThat(fft.forwardReal(new float[0], 8)).isEmpty();
    assertThat(fft.inverseReal(new float[0])).isEmpty();
  }

  @Test
  void sizesThatDoNotMatchAreRefusedWithBothNumbers() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> fft.forward(new float[100], 4, 5))
        .withMessage(
            "Fft.forward: z has 100 numbers, and the sizes 4 x 5 need 40 or a multiple of that");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> fft.forwardReal(new float[8], new float[8]))
        .withMessageContainingAll("spectrum has 8 numbers", "must have 10");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> fft.inverseReal(new float[8], 8))
        .withMessageContainingAll("has 8 numbers", "need 10");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> fft.inverse(new float[7]))
        .withMessageContaining("has 7 numbers");
    int most = Integer.MAX_VALUE;
    for (int[] sizes : new int[][] {{0}, {-2, -2}, {1, 1, 2, 2}, {most, most, most}, null}) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> fft.forward(new float[8], sizes))
          .withMessageContaining("sizes");
    }
  }

  @Test
  void aSpectrumThatOverlapsItsNumbersIsRefused() {
    DeviceArray<float[]> both = scope.upload(new float[] {1, 2, 3, 4, 5, 6});
    assertThatIllegalArgumentException()
        .isThrownBy(() -> fft.forwardReal(both.slice(0, 4), both))
        .withMessageContainingAll("spectrum", "overlaps part of 'x'");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> fft.inverseReal(both, both.slice(1, 4)))
        .withMessageContaining("overlaps part of 'x'");
    assertThat(both.read()).containsExactly(1, 2, 3, 4, 5, 6);
  }

  @Test
  void otherMisuseIsNamed() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> fft.forward((float[]) null))
        .withMessage("Fft.forward: z is null");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> fft.forward(scope.upload(new int[4])))
        .withMessageContaining("holds int[]");
    fft.close();
    assertThatIllegalStateException()
        .isThrownBy(() -> fft.forward(new float[4]))
        .withMessage("Fft.forward: the Fft has been closed");
  }

  @Test
  void aFastLengthIsALittleLongerAndHasSmallFactors() {
    for (int length = 1; length < 5000; length++) {
      int fast = Fft.fastLength(length);
      assertThat(fast).isBetween(length, length + length / 4 + 1).isEven();
      assertThat(fast / Integer.lowestOneBit(fast)).isLessThan(8);
    }
    assertThatIllegalArgumentException().isThrownBy(() -> Fft.fastLength(0));
    assertThatIllegalArgumentException().isThrownBy(() -> Fft.fastLength(Integer.MAX_VALUE));
  }
}
