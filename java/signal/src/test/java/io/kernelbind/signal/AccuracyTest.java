package io.kernelbind.signal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.kernelbind.Device;
import io.kernelbind.testing.FullOnly;
import io.kernelbind.testing.Witnessed;
import java.util.Arrays;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@FullOnly
@Witnessed
class AccuracyTest {
  private static final int[][] SIZES = {
    {3},
    {8},
    {31},
    {37},
    {74},
    {97},
    {211},
    {1000},
    {1024},
    {1 << 20},
    {1_000_003},
    {108, 192},
    {32, 32, 32}
  };

  @ParameterizedTest
  @MethodSource("io.kernelbind.signal.PropertiesTest#all")
  void theErrorIsWithinTwiceThatOfJTransforms(Shape shape, Precision precision) {
    Device device = Device.best();
    assumeTrue(precision == Precision.FLOAT || device.extensions().contains("cl_khr_fp64"));
    try (var fft = new Fft(new Engine("Fft", device, shape))) {
      for (int[] sizes : SIZES) {
        Accuracy error = Accuracy.of(fft, precision, sizes);
        assertThat(error.ours())
            .as(Arrays.toString(sizes))
            .isLessThan(Math.min(4, 2 * error.peers()));
      }
    }
  }
}
