package io.kernelbind.tests.java;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.Item;
import io.kernelbind.KernelMethod;
import io.kernelbind.Over;
import io.kernelbind.Parallel;
import io.kernelbind.Source;
import io.kernelbind.testing.NotOnMesa;
import io.kernelbind.testing.Witnessed;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

/** The examples of the manual's page on Java. */
@Witnessed
class ExamplesTest {
  @Source(java = Filters.class)
  interface Signals extends Binding {
    float[] smooth(@Over float[] x, int radius);
  }

  static final class Filters {
    @KernelMethod
    static void smooth(float[] x, int radius, float[] smoothed) {
      int i = Item.globalId(0);
      float sum = 0;
      for (int k = i - radius; k <= i + radius; k++) {
        sum += x[Math.max(0, Math.min(k, x.length - 1))];
      }
      smoothed[i] = sum / (2 * radius + 1);
    }
  }

  @Test
  @NotOnMesa
  void aLambdaRuns() {
    float a = 2;
    float[] x = {1, 2};
    float[] y = {10, 20};
    try (Parallel parallel = Parallel.best()) {
      parallel.forEach(y.length, i -> y[i] = a * x[i] + y[i]);
      double mean = parallel.sum(10_000, i -> new SplittableRandom(i).nextDouble()) / 10_000;
      assertThat(mean).isCloseTo(0.5, within(0.01));
    }
    assertThat(y).containsExactly(12, 24);
  }

  @Test
  @NotOnMesa
  void aMethodIsBound() {
    try (Signals signals = Device.best().bind(Signals.class)) {
      assertThat(signals.smooth(new float[] {3, 6, 0}, 1)).containsExactly(4, 3, 2);
    }
  }
}
