package io.kernelbind.internal.telemetry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import net.jqwik.api.constraints.Size;

class HistogramTest {
  @Property(seed = "1", tries = 300)
  void aPercentileOfMergedHalvesIsWithinTwoPercent(
      @ForAll @Size(min = 1, max = 200) List<@LongRange(max = 1L << 50) Long> values,
      @ForAll @IntRange(max = 100) int percent) {
    var even = new Histogram();
    var odd = new Histogram();
    for (int i = 0; i < values.size(); i++) {
      (i % 2 == 0 ? even : odd).add(values.get(i));
    }
    even.add(odd, 1);

    int rank = Math.max(1, (percent * values.size() + 99) / 100);
    long exact = values.stream().sorted().toList().get(rank - 1);
    assertThat(even.percentile(percent)).isCloseTo(exact, withinPercentage(2));
    assertThat(even.count()).isEqualTo(values.size());
    assertThat(even.sum()).isEqualTo(values.stream().mapToLong(v -> v).sum());
  }
}
