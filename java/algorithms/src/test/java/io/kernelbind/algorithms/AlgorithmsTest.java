package io.kernelbind.algorithms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.Scope;
import io.kernelbind.testing.FullOnly;
import io.kernelbind.testing.Threads;
import io.kernelbind.testing.Witnessed;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.assertj.core.data.Offset;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

@Witnessed
class AlgorithmsTest {
  private final Device device = Device.best();
  private final Scope scope = device.scope();
  private final Algorithms algorithms = Algorithms.on(device);

  @AfterEach
  void close() {
    algorithms.close();
    scope.close();
  }

  @Test
  void theManualsExample() {
    float[] keys = {3, 1, 2, 1};
    long[] values = {30, 10, 20, 11};
    int[] counts = {1, 2, 3};
    float[] x = {0.7f, 0.2f, 0.9f, 0.4f};
    try (Algorithms algorithms = Algorithms.on(device)) {
      algorithms.sort(keys, values); // in place, and stable
      algorithms.inclusiveScan(counts); // in place
      float[] small = algorithms.filter(x, "x -> x < 0.5f"); // in order
      assertThat(small).containsExactly(0.2f, 0.4f);
    }
    assertThat(values).containsExactly(10, 11, 20, 30);
    assertThat(counts).containsExactly(1, 3, 6);
  }

  @Test
  void aTestMayNameItsElementLikeAMacroOfTheKernels() {
    assertThat(algorithms.filter(new int[] {5, 6, 7}, "T -> T > 5")).containsExactly(6, 7);
  }

  @Test
  void commentsChangeNothingInATest() {
    String test = "x /* -> */ -> x > 1 /* see http://x */ && x < 9 /* c\n */ // d";
    assertThat(algorithms.filter(new int[] {1, 3, 10}, test)).containsExactly(3);
  }

  @Test
  void javaArraysGiveTheirOwnTypes() {
    assertThat(algorithms.sum(new int[] {Integer.MAX_VALUE, 1})).isEqualTo(1L << 31);
    assertThat(algorithms.sum(new long[] {Long.MAX_VALUE, 1})).isEqualTo(Long.MIN_VALUE);
    assertThat(algorithms.min(new float[] {0, Float.NaN, -0f})).isEqualTo(Float.valueOf(-0f));
    assertThat(algorithms.max(new float[] {0, Float.NaN})).isNaN();
    assertThat(algorithms.topK(new int[] {1, 5, 3}, 2)).containsExactly(5, 3);
    long[] counts = algorithms.histogram(new byte[] {-1, 0, -1});
    assertThat(List.of(counts[0], counts[255], LongStream.of(counts).sum()))
        .containsExactly(1L, 2L, 3L);
  }

  @Test
  void longRunsOfFloatsAddUpAccurately() {
    DeviceArray<float[]> x = scope.allocate(float[].class, 20_000_000);
    x.fill(0.1f);
    assertThat(algorithms.sum(x).doubleValue()).isCloseTo(2e6, Offset.offset(8.0));
    algorithms.inclusiveScan(x);
    assertThat(x.slice(x.length() - 1, 1).read()[0]).isCloseTo(2e6f, Offset.offset(100f));
  }

  @Test
  void theTopOfManyEqualOrCloseKeysIsFound() {
    int[] x = new int[300_000];
    Arrays.fill(x, Integer.MAX_VALUE);
    assertThat(algorithms.topK(x, 2)).containsExactly(Integer.MAX_VALUE, Integer.MAX_VALUE);
    Arrays.fill(x, -5);
    x[77] = -4;
    assertThat(algorithms.topK(x, 3)).containsExactly(-4, -5, -5);
    Arrays.setAll(x, i -> i);
    assertThat(algorithms.topK(x, 2)).containsExactly(299_999, 299_998);
  }

  @Test
  void slicesAndBatchesWork() {
    DeviceArray<int[]> x = scope.upload(new int[] {9, 4, 3, 2, 0});
    int[] java = {2, 1, 3};
    device.batch(
        () -> {
          algorithms.sort(x.slice(1, 3));
          algorithms.sort(java);
          algorithms.inclusiveScan(java);
          assertThat(algorithms.sum(java)).isEqualTo(10);
          assertThat(algorithms.argMin(x.slice(0, 4))).isEqualTo(1);
          assertThat(algorithms.histogram(x, 2, 0, 10)).containsExactly(4, 1);
          algorithms.exclusiveScan(java);
          assertThat(algorithms.filter(java, "x -> x > 0")).containsExactly(1, 4);
        });
    assertThat(x.read()).containsExactly(9, 2, 3, 4, 0);
    assertThat(java).containsExactly(0, 1, 4);
  }

  @Test
  void anyThreadMayCall() throws InterruptedException {
    Threads.run(
        6,
        number -> {
          var random = new Random(number);
          for (int i = 0; i < 4; i++) {
            Trial.run(
                algorithms,
                device,
                Element.INT,
                Inputs.Pattern.RANDOM,
                random,
                trial -> new Properties(trial, random.nextInt(9000)).checkAll());
          }
        });
  }

  @Test
  void callsThatEachTakeMostOfTheBudgetTakeTurns() throws InterruptedException {
    System.setProperty("kernelbind.memory", "4m");
    int[] falling = IntStream.range(0, 200_000).map(i -> -i).toArray();
    Threads.run(
        8,
        number -> {
          for (int round = 0; round < 12; round++) {
            assertThat(algorithms.argSort(falling)[round]).isEqualTo(falling.length - 1 - round);
          }
        });
  }

  @Test
  void scratchMemoryIsGivenBackAndKeepsToTheBudget() {
    System.setProperty("kernelbind.memory", "6m");
    DeviceArray<int[]> x = scope.allocate(int[].class, 1 << 20);
    // A few kilobytes are kept from the first call on.
    algorithms.sort(x.slice(0, 1 << 12));
    long before = device.memoryAvailable();
    refused(() -> algorithms.sort(x), "Algorithms.sort: keys needs 8388608 bytes", "6291456");
    refused(() -> algorithms.argSort(x.slice(0, 1 << 19)), "Algorithms.argSort: x needs 10485760");
    refused(() -> algorithms.filter(x, "x -> x == 0"), "Algorithms.filter: x needs 8388608");
    int[] large = new int[2 << 20];
    large[2_000_000] = 3;
    refused(() -> algorithms.inclusiveScan(large), "Algorithms.inclusiveScan", "budget");
    assertThat(algorithms.argMax(large)).isEqualTo(2_000_000);
    algorithms.sort(x.slice(0, 1 << 17));
    assertThat(device.memoryAvailable()).isEqualTo(before);
  }

  @Test
  void keysThatAreTheirOwnValuesAreMovedOnce() {
    DeviceArray<int[]> x = scope.upload(new int[] {3, 1, 2, 5, 4});
    algorithms.sort(x, x.slice(0, 5));
    assertThat(x.read()).containsExactly(1, 2, 3, 4, 5);
  }

  @Test
  void aKernelIsBuiltWhenFirstUsed() {
    assertThat(device.usage().objects()).isZero();
    algorithms.sum(new int[1]);
    long once = device.usage().objects();
    algorithms.sum(new int[2]);
    assertThat(device.usage().objects()).isPositive().isEqualTo(once);
  }

  @Test
  void badInputIsRefusedByName() {
    int[] x = {1, 2};
    refused(
        () -> algorithms.sort(scope.allocate(boolean[].class, 1)),
        "Algorithms.sort: keys must hold numbers",
        "boolean[]");
    refused(() -> algorithms.sort(x, (int[]) null), "values", "is null");
    refused(() -> algorithms.sort(x, x), "values is the array of the keys");
    refused(() -> algorithms.sort(x, new int[3]), "values has 3 elements, and keys has 2");
    refused(() -> algorithms.min(new int[0]), "Algorithms.min: x is empty");
    refused(() -> algorithms.topK(x, 3), "2 elements, and k is 3");
    refused(() -> algorithms.filter(x, "x < 1"), "x -> x < 0.5f");
    refused(() -> algorithms.histogram(scope.upload(x)), "byte[]");
    refused(() -> algorithms.histogram(x, 0, 0, 1), "not in 0");
    refused(() -> algorithms.histogram(x, 2, 1, 1), "must rise");
    refused(() -> algorithms.histogram(x, 2, 0.5, 1), "whole bounds");
    refused(() -> algorithms.histogram(new float[1], 2, 0, Double.NaN), "must rise");
    refused(() -> algorithms.fillNormal(scope.upload(x), 1), "float[]");
    refused(() -> algorithms.filter(x, "x -> get_global_id(0) < 1"), "filter", "use index");
    refused(() -> algorithms.filter(x, "x -> { if (x) return 1; }"), "filter", "no value");
    refused(() -> algorithms.filter(x, "x -> x < limti"), "\"x -> x < limti\": ", "undeclared");
    assertThat(algorithms.sum(x)).isEqualTo(3);
    algorithms.close();
    assertThatThrownBy(() -> algorithms.sum(x)).isInstanceOf(IllegalStateException.class);
  }

  @Test
  void aShapeThatIsNoneIsRefused() {
    System.setProperty("kernelbind.shape", "fpga");
    try {
      refused(() -> Algorithms.on(device), "kernelbind.shape", "fpga", "cpu or gpu");
    } finally {
      System.clearProperty("kernelbind.shape");
    }
  }

  /** Lengths and counts beyond 32 bits, on a device with the room. */
  @Test
  @FullOnly
  void aVeryLongArrayWorks() {
    long length = (1L << 32) + 5;
    assumeTrue(device.kind() == Device.Kind.GPU && device.maxAllocation() >= 4 * length);
    DeviceArray<int[]> x = scope.allocate(int[].class, length);
    x.fill(1);
    x.slice(length - 2, 1).fill(-7);
    assertThat(algorithms.sum(x)).isEqualTo(length - 8);
    assertThat(algorithms.argMin(x)).isEqualTo(length - 2);
    assertThat(algorithms.histogram(x, 2, 0, 2)).containsExactly(0, length - 1);
    x.slice(0, 1).fill(3);
    algorithms.sort(x);
    assertThat(x.slice(0, 2).read()).containsExactly(-7, 1);
    assertThat(x.slice(length - 2, 2).read()).containsExactly(1, 3);
    algorithms.inclusiveScan(x);
    assertThat(x.slice(length - 1, 1).read()).containsExactly((int) (length - 6));
  }

  private static void refused(Runnable call, String... parts) {
    assertThatThrownBy(call::run)
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContainingAll(parts);
  }
}
