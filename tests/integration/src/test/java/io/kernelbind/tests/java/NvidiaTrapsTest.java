package io.kernelbind.tests.java;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kernelbind.Device;
import io.kernelbind.Item;
import io.kernelbind.KernelMethod;
import io.kernelbind.Kernels;
import io.kernelbind.Parallel;
import io.kernelbind.Program;
import io.kernelbind.Range;
import org.junit.jupiter.api.Test;

/** Code that NVIDIA's assembler gets wrong, if it is written down in the plainest way. */
class NvidiaTrapsTest {
  @KernelMethod
  static void readTwice(long[] out, int factor) {
    int me = Item.localId(0);
    int[] tile = Item.local(int[].class, Item.localSize(0));
    tile[me] = me;
    Item.barrier();
    int first = tile[0];
    Item.barrier();
    long sum = 0;
    int group = Item.groupId(0);
    for (int turn = 0; turn < ((((group + first) ^ first) + group ^ group) & 3); turn++) {
      tile[me] = -169 / (factor * group);
      Item.barrier();
      sum += tile[0];
      Item.barrier();
    }
    out[Item.globalId(0)] = sum;
  }

  @KernelMethod
  static void countDown(int[] table, int[] out, int radius) {
    int i = Item.globalId(0);
    int sum = 0;
    for (int row = i; row <= 2; row += 3) {
      for (int step = i / 4; step > -radius; step -= 2) {
        sum += Item.groups(2);
        if (radius / 2 < row) {
          sum += table[i + row];
        }
      }
    }
    out[i] = sum;
  }

  @KernelMethod
  static void negate(int[] out, int a, int b) {
    int i = Item.globalId(0);
    out[4 * i] = Math.max(Math.max(-a, i), b);
    out[4 * i + 1] = Math.min(Math.min(i - (i + a), i), b);
    out[4 * i + 2] = Math.max(Math.max(a * -1, i), b / -2) + Math.max(Math.abs(a), i);
    out[4 * i + 3] = i + (-i >> 2);
  }

  @KernelMethod
  static void addIfWithin(int[] table, int[] out, int index) {
    int sum = 0;
    for (int turn = -index; turn <= Item.localSize(0); turn++) {
      sum += Item.groups(2);
      if (index < table.length) {
        sum += table[index];
      }
    }
    out[Item.globalId(0)] = sum;
  }

  @Test
  void aTestOfTheLengthDoesNotStandInForTheCheck() {
    try (Kernels kernels = Device.best().load(Program.java(NvidiaTrapsTest.class))) {
      Range range = Range.of(2).local(2);
      assertThatThrownBy(
              () -> kernels.kernel("addIfWithin").call(range, new int[8], new int[2], -1))
          .isInstanceOf(ArrayIndexOutOfBoundsException.class);
    }
  }

  @Test
  void aSignedComparisonInCIsNotTheUnsignedOne() {
    String source =
        """
        kernel void sort(global const int *x, global int *kinds, int n) {
          int i = get_global_id(0), a = x[i];
          if (a >= n) {
            for (int k = 0; k < n; k++) atomic_inc(kinds);
          } else if ((uint) a < (uint) n) {
            for (int k = 0; k < n; k++) atomic_add(kinds + 1, k);
          } else {
            atomic_inc(kinds + 2);
          }
        }
        """;
    try (Kernels kernels = Device.best().load(Program.of(source))) {
      int[] kinds = new int[3];
      kernels.kernel("sort").call(Range.of(3), new int[] {-1, 1, 9}, kinds, 4);
      assertThat(kinds).containsExactly(4, 6, 1);
    }
  }

  @Test
  void aNegatedNumberKeepsItsSign() {
    try (Kernels kernels = Device.best().load(Program.java(NvidiaTrapsTest.class));
        Parallel jvm = Parallel.onJvm()) {
      for (int a : new int[] {-20, 20, Integer.MIN_VALUE}) {
        int[] expected = new int[4 * 8];
        int[] found = new int[expected.length];
        jvm.forEach(Range.of(8), () -> negate(expected, a, 3));
        kernels.kernel("negate").call(Range.of(8), found, a, 3);
        assertThat(found).isEqualTo(expected);
      }
    }
  }

  @Test
  void aLoopRunsToALimitThatIsANegatedArgument() {
    try (Kernels kernels = Device.best().load(Program.java(NvidiaTrapsTest.class))) {
      for (int radius = 1; radius < 40; radius++) {
        int[] out = new int[2];
        kernels.kernel("countDown").call(Range.of(2).local(2), new int[8], out, radius);
        assertThat(out).containsOnly((radius + 1) / 2);
      }
    }
  }

  @Test
  void anElementThatIsReadAgainLeavesTheFirstValueAlone() {
    try (Kernels kernels = Device.best().load(Program.java(NvidiaTrapsTest.class))) {
      long[] out = new long[8];
      kernels.kernel("readTwice").call(Range.of(8).local(4), out, 1);
      assertThat(out).containsExactly(0, 0, 0, 0, -507, -507, -507, -507);
    }
  }
}
