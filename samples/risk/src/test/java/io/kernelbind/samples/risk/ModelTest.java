package io.kernelbind.samples.risk;

import static io.kernelbind.samples.risk.Market.TODAY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.kernelbind.Device;
import io.kernelbind.algorithms.Algorithms;
import io.kernelbind.samples.risk.Instrument.Bond;
import io.kernelbind.samples.risk.Instrument.Forward;
import io.kernelbind.samples.risk.Instrument.Option;
import io.kernelbind.samples.risk.Instrument.Right;
import io.kernelbind.samples.risk.Portfolio.Trade;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The model is tested as any other Java is, with no device. */
class ModelTest {
  @Test
  void theNormalDistributionHasItsKnownValues() {
    assertThat(Normal.below(0)).isCloseTo(0.5, within(1e-7));
    assertThat(Normal.below(1)).isCloseTo(0.841344746, within(1e-7));
    assertThat(Normal.below(-1.959963985)).isCloseTo(0.025, within(1e-7));
  }

  @Test
  void aBondThatPaysTheRateIsAtPar() {
    assertThat(new Bond(100 * Math.expm1(TODAY.rate()), 7).value(TODAY))
        .isCloseTo(100, within(1e-9));
  }

  @ParameterizedTest
  @EnumSource
  void anOptionIsWorthItsMeanPayoff(Right right) {
    var random = new SplittableRandom(1);
    double payoff =
        IntStream.range(0, 200_000)
            .mapToDouble(i -> right.sign * (TODAY.after(2, random).oil() - 85))
            .map(gain -> Math.max(gain, 0))
            .average()
            .orElseThrow();
    assertThat(new Option(right, Asset.OIL, 85, 2).value(TODAY))
        .isCloseTo(payoff * TODAY.discount(2), within(0.25));
  }

  @ParameterizedTest
  @EnumSource
  void aCallLessAPutHedgesAForward(Asset asset) {
    var hedged =
        new Portfolio(
            new Trade(new Option(Right.CALL, asset, 95, 1), 1),
            new Trade(new Option(Right.PUT, asset, 95, 1), -1),
            new Trade(new Forward(asset, 95, 1), -1));
    assertThat(hedged.loss(0.5, new SplittableRandom(2))).isCloseTo(0, within(1e-9));
  }

  @Test
  void theTailStartsAtTheQuantile() {
    try (Algorithms algorithms = Algorithms.on(Device.best())) {
      var losses = new Distribution(algorithms, new double[] {4, -1, 9, 2});
      assertThat(losses.quantile(0.75)).isEqualTo(4);
      assertThat(losses.meanFrom(0.75)).isEqualTo(6.5);
      assertThat(losses.histogram(0, 10, 2)).containsExactly(2, 1);
    }
  }
}
