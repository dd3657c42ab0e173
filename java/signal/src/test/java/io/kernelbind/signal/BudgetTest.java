package io.kernelbind.signal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.DeviceException;
import io.kernelbind.Scope;
import io.kernelbind.testing.FullOnly;
import io.kernelbind.testing.Threads;
import io.kernelbind.testing.Witnessed;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Data that is larger than the device. The core refuses whatever would exceed the budget. */
@Witnessed
class BudgetTest {
  private static final int BUDGET = 1 << 20;

  private final Device device = Device.best();
  private final long before = device.memoryBudget();
  private final Fft fft = Fft.on(device);
  private final Convolution convolution = Convolution.on(device);

  @BeforeEach
  void shrink() {
    device.setMemoryBudget(BUDGET);
  }

  @AfterEach
  void close() {
    fft.close();
    convolution.close();
    device.setMemoryBudget(before);
  }

  private static double[] random(int length) {
    return Numbers.random(new Random(length), Precision.FLOAT, length);
  }

  private static float[] floats(double[] values) {
    return (float[]) Numbers.in(Precision.FLOAT, values);
  }

  @Test
  void aBatchOfTransformsGoesAFewAtATimeOnEachThread() throws InterruptedException {
    double[] input = random(16 * 40_001);
    double[] expected = Peer.forward(Precision.DOUBLE, input, 2, 4);
    Threads.run(
        3,
        number -> {
          float[] z = floats(input);
          fft.forward(z, 2, 4);
          assertThat(Numbers.error(z, expected)).isLessThan(1e-6);
          assertThat(Numbers.error(fft.inverseReal(fft.forwardReal(z, 4), 4), expected))
              .isLessThan(1e-6);
        });
  }

  @Test
  void blursThatEachFitTakeTurnsAlsoInTheirCallersScopes() throws InterruptedException {
    float[] x = new float[200 * 250];
    Arrays.fill(x, 3);
    Threads.run(
        6,
        number -> {
          for (int round = 0; round < 10; round++) {
            try (Scope unused = device.scope(number == 0 ? BUDGET / 4 * 3 : 0)) {
              assertThat(convolution.gaussianBlur(x, 1, 200, 250)[round])
                  .isCloseTo(3, within(1e-5f));
            }
          }
        });
  }

  @Test
  void transformsThatEachTakeMostOfTheBudgetTakeTurns() throws InterruptedException {
    try (DeviceArray<float[]> volume = device.allocate(float[].class, 48 * 32 * 32)) {
      takeTurns(() -> convolution.gaussianBlur(volume, 1, 48, 32, 32).close());
    }
    takeTurns(() -> assertThat(fft.forwardReal(new float[BUDGET / 16 / 4 * 3])[0]).isZero());
    takeTurns(() -> fft.forward(new float[BUDGET / 2], BUDGET / 32));
  }

  private static void takeTurns(Runnable call) throws InterruptedException {
    call.run();
    Threads.run(8, number -> IntStream.range(0, 20).forEach(round -> call.run()));
  }

  @Test
  void partsSeeWhatTheirBatchHasQueued() {
    double[] input = random(BUDGET / 8);
    float[] spectrum = new float[input.length / 4 * 6];
    float[] again = new float[input.length];
    try (DeviceArray<float[]> x = device.upload(floats(input))) {
      device.batch(
          () -> {
            fft.forward(x, 4);
            fft.inverse(x, 4);
            fft.forwardReal(x.read(), spectrum, 4);
            fft.inverseReal(spectrum, again, 4);
          });
    }
    assertThat(Numbers.error(again, input)).isLessThan(1e-6);
  }

  @Test
  void oneTransformThatCannotFitIsRefused() {
    assertThatThrownBy(() -> fft.forward(new float[BUDGET], BUDGET / 8, 4))
        .isInstanceOfSatisfying(DeviceException.class, e -> assertThat(e.isOutOfMemory()).isTrue());
  }

  @Test
  void anImageGoesInTiles() {
    check(1, new int[] {301, 1201}, new int[] {2, 3}, Edge.values());
  }

  @Test
  @FullOnly
  void soDoSignalsVolumesAndBatches() {
    check(1, new int[] {500_001}, new int[] {30}, Edge.values());
    check(1, new int[] {70, 81, 90}, new int[] {3, 4, 3}, Edge.values());
    check(1001, new int[] {20, 21}, new int[] {2, 3}, Edge.values());
    check(1, new int[] {400_000}, new int[] {2000}, Edge.WRAP);
  }

  @Test
  @FullOnly
  void aBlurInTilesIsThatOfTheWhole() {
    float[] x = floats(random(700 * 900));
    float[] tiled = convolution.gaussianBlur(x, 3, 700, 900);
    float[] part = Arrays.copyOf(x, 100 * 900);
    float[] resident;
    try (DeviceArray<float[]> image = device.upload(part);
        DeviceArray<float[]> blurred = convolution.gaussianBlur(image, 3, 100, 900)) {
      resident = blurred.read();
    }
    device.setMemoryBudget(before);
    assertThat(Numbers.error(tiled, Numbers.widen(convolution.gaussianBlur(x, 3, 700, 900))))
        .isLessThan(1e-7);
    assertThat(Numbers.error(resident, Numbers.widen(convolution.gaussianBlur(part, 3, 100, 900))))
        .isLessThan(1e-7);
  }

  private void check(int count, int[] sizes, int[] reach, Edge... edges) {
    try (var properties = new Properties(device, Shape.of(device), Precision.FLOAT, 5)) {
      properties.checkConvolution(count, sizes, reach, false, edges);
    }
  }
}
