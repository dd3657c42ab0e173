package io.kernelbind.algorithms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.kernelbind.Device;
import io.kernelbind.testing.Threads;
import io.kernelbind.testing.Witnessed;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Floats and doubles on and beside the edges of bins, against exact arithmetic. */
@Witnessed
class HistogramTest {
  private final Device device = Device.best();

  @ParameterizedTest
  @EnumSource(names = {"FLOAT", "DOUBLE"})
  void everyElementIsInTheBinThatExactArithmeticGives(Element element) {
    assumeTrue(element == Element.FLOAT || device.extensions().contains("cl_khr_fp64"));
    var random = new Random(5);
    try (var algorithms = Algorithms.on(device)) {
      check(algorithms, element, 10, 0, 490, random);
      check(algorithms, element, 10, 0, 1, random);
      check(algorithms, element, 6, -0.3, 0.3, random);
      check(algorithms, element, 1000, 1e8 + 0.5, 1e8 + 40, random);
      check(algorithms, element, 3, -1e38, 2e38, random);
      check(algorithms, element, 7, 1e-30, 1e30, random);
      check(algorithms, element, 9, 1e-33, 3e-33, random);
      check(algorithms, element, Histograms.MOST_BINS - 1, -1.7, 49, random);
      for (int i = 0; i < 30; i++) {
        double from = Math.scalb(random.nextGaussian(), random.nextInt(-8, 24));
        double width = Math.scalb(1 + random.nextDouble(), random.nextInt(-8, 24));
        check(algorithms, element, 1 + random.nextInt(1 << (i / 2)), from, from + width, random);
      }
    }
  }

  @Test
  void boundsThatAreLongsAreNotRounded() {
    try (var algorithms = Algorithms.on(device)) {
      float[] x = {0x1p60f, 0x1p61f};
      assertThat(algorithms.histogram(x, 2, (1L << 60) + 1, (1L << 61) + 1)).containsExactly(0, 1);
    }
  }

  @Test
  void threadsAndTheirBatchesMayCountInTheSameBinsOrInOthers() throws InterruptedException {
    try (var algorithms = Algorithms.on(device)) {
      Threads.run(
          4,
          number ->
              device.batch(
                  () -> {
                    for (int i = 0; i < 10; i++) {
                      check(algorithms, Element.FLOAT, 10 + i / 3, 0, 490, new Random(number));
                    }
                  }));
    }
  }

  private static void check(
      Algorithms algorithms, Element element, int bins, double from, double to, Random random) {
    boolean floats = element == Element.FLOAT;
    double[] x =
        IntStream.concat(IntStream.of(0, bins), random.ints(300, 0, bins))
            .mapToDouble(edge -> from + (to - from) * edge / bins)
            .map(edge -> floats ? (float) edge : edge)
            .flatMap(
                edge -> {
                  double step = floats ? Math.ulp((float) edge) : Math.ulp(edge);
                  double within = edge + random.nextDouble() * (to - from) / bins;
                  return DoubleStream.of(edge - step, edge, edge + step, edge + 9 * step, within);
                })
            .map(value -> floats ? (float) value : value)
            // A device may take subnormal floats for zero.
            .filter(value -> value == 0 || Math.abs(value) >= Float.MIN_NORMAL)
            .toArray();
    long[] expected = new long[bins];
    float[] narrow = new float[x.length];
    BigDecimal start = new BigDecimal(from);
    BigDecimal width = new BigDecimal(to).subtract(start);
    for (int i = 0; i < x.length; i++) {
      narrow[i] = (float) x[i];
      if (x[i] >= from && x[i] < to) {
        BigDecimal scaled = new BigDecimal(x[i]).subtract(start).multiply(new BigDecimal(bins));
        expected[scaled.divide(width, 0, RoundingMode.FLOOR).intValueExact()]++;
      }
    }
    long[] counts =
        (long[]) Overloads.call(algorithms, "histogram", floats ? narrow : x, bins, from, to);
    assertThat(Arrays.mismatch(counts, expected))
        .as("the first wrong one of %s bins from %s to %s", bins, from, to)
        .isNegative();
  }
}
