package io.kernelbind.tests.java;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kernelbind.Device;
import io.kernelbind.Item;
import io.kernelbind.KernelMethod;
import io.kernelbind.Kernels;
import io.kernelbind.Program;
import io.kernelbind.Range;
import java.util.List;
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

  /** A compiler can see that the last way is never taken, and PoCL then takes it for an exit. */
  static final class Exhaustive {
    @KernelMethod
    static void switched(int[] x, int[] y, int turns) {
      int me = Item.localId(0);
      for (int turn = 0; turn < turns; turn++) {
        if (me % turns == 0) {
          switch ((x[0] + me) & 3) {
            case 0 -> y[me] = 3;
            case 1 -> y[me]++;
            case 2 -> x[me] += 2;
            case 3 -> y[me] *= x[me];
            default -> y[me]--;
          }
          y[me] += 100 / x[me];
        }
      }
      Item.barrier();
      x[me] = y[me ^ 1];
    }

    @KernelMethod
    static void chained(int[] x, int[] y, int turns) {
      int me = Item.localId(0);
      for (int turn = 0; turn < turns; turn++) {
        if (me % turns == 0) {
          int way = (x[0] + me) & 3;
          if (way == 0) {
            y[me] = 3;
          } else if (way == 1) {
            y[me]++;
          } else if (way == 2) {
            x[me] += 2;
          } else if (way == 3) {
            y[me] *= x[me];
          } else {
            y[me]--;
          }
          y[me] += 100 / x[me];
        }
      }
      Item.barrier();
      x[me] = y[me ^ 1];
    }
  }

  @Test
  void anItemFailsBeyondAChoiceThatCoversEveryValue() {
    try (Kernels kernels = Device.best().load(Program.java(Exhaustive.class))) {
      for (String name : List.of("switched", "chained")) {
        int[] x = {1, 1, 1, 1, 0, 1, 1, 1};
        assertThatThrownBy(() -> kernels.kernel(name).call(Range.of(8).local(8), x, new int[8], 1))
            .hasMessageContaining("/ by zero, in item 4");
      }
    }
  }
}
