package io.kernelbind.tests.java;

import static org.assertj.core.api.Assertions.assertThat;

import io.kernelbind.Device;
import io.kernelbind.Item;
import io.kernelbind.KernelMethod;
import io.kernelbind.Kernels;
import io.kernelbind.Program;
import io.kernelbind.Range;
import org.junit.jupiter.api.Test;

/** Shapes of control flow around barriers at which drivers' compilers stumble. */
class BarrierShapesTest {
  static final class Skipping {
    @KernelMethod
    static void run(int[] x, int n) {
      int me = Item.localId(0);
      int[] tile = Item.local(int[].class, 4);
      int sum = x[me];
      for (int i = 0; i < (n & 3); i++) {
        for (int j = 0; j < 3; j++) {
          tile[me] = sum;
          Item.barrier();
          sum += tile[3 - me];
          Item.barrier();
          if (12 / ((j ^ n) & 3) == 12) {
            break;
          }
          tile[me] = sum;
          Item.barrier();
          sum += tile[me ^ 1];
          Item.barrier();
        }
      }
      for (int i = 0; i < n; i++) {
        tile[me] = sum;
        Item.barrier();
        sum += tile[0];
        Item.barrier();
      }
      x[me] = sum;
    }
  }

  static final class Reusing {
    @KernelMethod
    static void run(int[] x) {
      int me = Item.localId(0);
      int size = Item.localSize(0);
      int[] tile = Item.local(int[].class, size);
      tile[me] = x[me];
      Item.barrier();
      int mirrored = tile[size - 1 - me];
      Item.barrier();
      tile[me] = 10;
      Item.barrier();
      x[me] = mirrored + tile[0];
    }
  }

  @Test
  void whatWasReadIsKeptWhenItsPlaceIsWrittenAgain() {
    int[] x = {1, 2, 3, 4};
    try (Kernels kernels = Device.best().load(Program.java(Reusing.class))) {
      kernels.kernel("run").call(Range.of(4).local(4), x);
    }
    assertThat(x).containsExactly(14, 13, 12, 11);
  }

  @Test
  void aLoopMayGoRoundWithoutReachingItsBarriers() {
    int[] x = {1, 2, 3, 4};
    try (Kernels kernels = Device.best().load(Program.java(Skipping.class))) {
      kernels.kernel("run").call(Range.of(4).local(4), x, 3);
    }
    assertThat(x).containsOnly(5 << 17);
  }
}
