package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.kernelbind.Device;
import io.kernelbind.algorithms.Algorithms;
import io.kernelbind.signal.Convolution;
import io.kernelbind.signal.Edge;
import io.kernelbind.signal.Fft;
import io.kernelbind.signal.Weights;
import io.kernelbind.testing.FullOnly;
import io.kernelbind.testing.InProcess;
import io.kernelbind.testing.Jvm;
import io.kernelbind.testing.Witnessed;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** The fault sweep, for the libraries that keep scratch memory and tables between their calls. */
@Witnessed
@EnabledOnOs(OS.LINUX)
@InProcess("it fails the calls of its own process")
@FullOnly
class LibraryFaultSweepTest {
  @Test
  void whicheverCallFailsTheResultIsRightOrAnException() {
    System.out.print(Jvm.of(Sweeping.class).witness("gpu").succeed());
  }

  static class Sweeping {
    static final int[] X = IntStream.range(0, 6000).toArray();

    public static void main(String[] args) {
      // What drains by itself would take some of the faults.
      System.setProperty("kernelbind.linger", "3600");
      Sweep sweep = new Sweep();
      Device device = Device.best();
      sweep.afterFirstUse("by key", () -> Algorithms.on(device), Sweeping::byKey);
      sweep.afterFirstUse("by row", () -> Algorithms.on(device), Sweeping::byRow);
      sweep.afterFirstUse("transform", () -> Fft.on(device), Sweeping::transform);
      sweep.afterFirstUse("convolution", () -> Convolution.on(device), Sweeping::convolution);
      System.out.println(sweep.runs + " runs");
    }

    static void byKey(Algorithms algorithms) {
      int[] keys = IntStream.of(X).map(i -> i & 1).toArray();
      assertThat(algorithms.sumByKey(keys, X, 2)).containsExactly(2999 * 3000, 3000 * 3000);
      assertThat(algorithms.quantiles(X, 0.5)).containsExactly(2999);
    }

    static void byRow(Algorithms algorithms) {
      assertThat(algorithms.byRow(3000).max(X)).containsExactly(2999, 5999);
      int[] ones = new int[X.length];
      Arrays.fill(ones, 1);
      algorithms.exclusiveScan(ones);
      assertThat(ones).isEqualTo(X);
    }

    /** The length is a prime, whose plan has tables and scratch. */
    static void transform(Fft fft) {
      float[] z = new float[2 * 37];
      z[0] = z[1] = 1;
      fft.forward(z);
      for (float part : z) {
        assertThat(part).isCloseTo(1, within(1e-5f));
      }
    }

    static void convolution(Convolution convolution) {
      Weights weights = Weights.of(new float[] {-1, 0, 1});
      assertThat(convolution.correlate(new float[] {1, 2, 4}, weights, Edge.ZERO))
          .containsExactly(2, 3, -2);
    }
  }
}
