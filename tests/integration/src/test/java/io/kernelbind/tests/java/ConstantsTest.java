package io.kernelbind.tests.java;

import static java.lang.Double.doubleToLongBits;
import static org.assertj.core.api.Assertions.assertThat;

import io.kernelbind.Device;
import io.kernelbind.Parallel;
import io.kernelbind.testing.Scale;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

/** Constants at which drivers' compilers go wrong, though they get the same variables right. */
class ConstantsTest {
  private static double ofConstant(int which) {
    return switch (which) {
      case 0 -> Math.rint(1e300);
      case 1 -> Math.rint(Double.NEGATIVE_INFINITY);
      case 2 -> Math.floor(Double.NaN);
      case 3 -> Math.ceil(Double.NaN);
      case 4 -> Math.exp(Double.NaN);
      case 5 -> Math.expm1(Double.NaN);
      case 6 -> Math.sinh(Double.NaN);
      case 7 -> Math.cosh(Double.NaN);
      case 8 -> Math.tanh(Double.NaN);
      default -> Math.rint(which - 40.5);
    };
  }

  private static double withZero(int which, double x) {
    return switch (which) {
      case 0 -> x * 0.0;
      case 1 -> x * -0.0;
      case 2 -> x + 0.0;
      case 3 -> 0.0 - x;
      default -> 0.0 / x;
    };
  }

  @Test
  void mathTakesConstantsThatNoIntHolds() {
    try (Both both = new Both()) {
      both.agree(i -> doubleToLongBits(ofConstant(i)));
    }
  }

  @Test
  void constantDoublesNeedNoFloats() {
    try (Both both = new Both()) {
      both.agree(i -> i * (long) Math.floor(2.5) + (long) Math.max(1.5, 4.0));
    }
  }

  @Test
  void zerosKeepTheirSigns() {
    double[] values = {0.0, -0.0, -3, 3, Double.POSITIVE_INFINITY, Double.NaN, 1, -1};
    try (Both both = new Both()) {
      both.agree(i -> doubleToLongBits(withZero(i / 8, values[i % 8])));
    }
  }

  /** Intel's compiler would take the two casts for one rounding, which keeps the sign. */
  @Test
  void aWholeNumberIsNeverMinusZero() {
    double[] values = {-0.0, -0.25, -0.75, Double.NaN};
    double[] doubles = new double[64];
    float[] floats = new float[64];
    try (Parallel parallel = Parallel.on(Device.best())) {
      parallel.forEach(64, i -> doubles[i] = (int) values[i & 3]);
      assertThat(Arrays.toString(doubles)).isEqualTo(Arrays.toString(new double[64]));
      if (!Scale.isOnRusticl()) {
        parallel.forEach(64, i -> floats[i] = (int) (float) values[i & 3]);
        assertThat(Arrays.toString(floats)).isEqualTo(Arrays.toString(new float[64]));
      }
    }
  }
}
