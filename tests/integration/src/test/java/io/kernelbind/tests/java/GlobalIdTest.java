package io.kernelbind.tests.java;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kernelbind.Device;
import io.kernelbind.Item;
import io.kernelbind.KernelMethod;
import io.kernelbind.Kernels;
import io.kernelbind.Program;
import io.kernelbind.Range;
import org.junit.jupiter.api.Test;

/** PoCL 7 would give the first item of a group another's id after a loop, and the rest its way. */
class GlobalIdTest {
  @KernelMethod
  static void run(int[] x, int[] out, int n) {
    int i = Item.globalId(0);
    int sum = 0;
    for (int turn = 0; turn < 2; turn++) {
      sum += Item.groups(2) + x[(n >>> 31) / n];
      int[] own = new int[8];
      own[turn] = 1;
      sum += own[3];
    }
    out[i] = sum + x[i / Item.localSize(0)];
  }

  @KernelMethod
  static void mark(int[] marks, int[] out, int n) {
    int i = Item.globalId(0);
    if (n == 0) {
      throw new IllegalArgumentException();
    }
    int[] own = new int[8];
    own[i + n] = 1;
    int sum = own[3];
    if (n < i) {
      marks[i + (4 ^ i)] = 7;
    }
    out[i] = sum;
  }

  @Test
  void anItemFailsThoughTheFirstOfItsGroupDoesNot() {
    try (Kernels kernels = Device.best().load(Program.java(GlobalIdTest.class))) {
      assertThatThrownBy(
              () -> kernels.kernel("mark").call(Range.of(6).local(2), new int[16], new int[6], 3))
          .hasMessageContaining("Index 8 out of bounds for length 8, in item 5");
    }
  }

  @Test
  void anItemKeepsItsId() {
    try (Kernels kernels = Device.best().load(Program.java(GlobalIdTest.class))) {
      for (int n : new int[] {1, -2}) {
        int[] out = new int[6];
        kernels.kernel("run").call(Range.of(6).local(2), new int[] {10, 20, 30}, out, n);
        assertThat(out).containsExactly(32, 32, 42, 42, 52, 52);
      }
    }
  }

  /** Intel's compiler makes bounds of such tests, and would end the process at these. */
  static final class Chosen {
    @KernelMethod
    static void run(int[] x, int n) {
      int i = Item.globalId(0);
      if (i < 3 || i != x.length) {
        return;
      }
      for (int turn = -1; turn <= n; turn++) {
        x[Item.globalSize(0)] = 1;
      }
    }
  }

  @Test
  void oneItemIsChosenByItsId() {
    try (Kernels kernels = Device.best().load(Program.java(Chosen.class))) {
      Range range = Range.of(8).local(4);
      kernels.kernel("run").call(range, new int[2], 0);
      kernels.kernel("run").call(range, new int[5], -2);
      assertThatThrownBy(() -> kernels.kernel("run").call(range, new int[5], 0))
          .hasMessageContaining("Index 8 out of bounds for length 5, in item 5");
    }
  }
}
