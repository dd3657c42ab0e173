package io.kernelbind.algorithms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.Parallel;
import io.kernelbind.Scope;
import io.kernelbind.testing.Drivers;
import io.kernelbind.testing.Scale;
import io.kernelbind.testing.Witnessed;
import java.lang.reflect.Method;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

@Witnessed
class GroupsAndRowsTest {
  private final Device device = Device.best();
  private final Scope scope = device.scope();
  private final Algorithms algorithms = scope.add(Algorithms.on(device));

  @AfterEach
  void close() {
    scope.close();
  }

  @Test
  void theManualsExample() {
    int[] desk = {2, 0, 2};
    float[] pnl = {1, 5, 3};
    float[] scores = {0.1f, 0.9f, 0.5f, 0.7f, 0.2f, 0.7f};
    float[] losses = {4, -1, 9, 2};
    short[] image = {1, -2, 300};
    float[] totals = algorithms.sumByKey(desk, pnl, 3); // keys from 0 to 2
    int[] nearest = algorithms.byRow(3).argTopK(scores, 2); // 2 for each row of 3
    float[] risk = algorithms.quantiles(losses, 0.75, 0.99);
    int brightest = algorithms.unsigned().max(image); // a short[], read as 0 to 65535
    assertThat(totals).containsExactly(5, 0, 4);
    assertThat(nearest).containsExactly(1, 2, 0, 2);
    assertThat(risk).containsExactly(4, 9);
    assertThat(brightest).isEqualTo(65_534);
    assertThat(algorithms.histogram(image)).hasSize(65_536).endsWith(1, 0);
  }

  @Test
  void eachKeyHasAScaleOfItsOwnAndIsRoundedOnce() {
    float max = Float.MAX_VALUE;
    int[] keys = {0, 0, 0, 1, 1, 2, 2, 3, 3, 3, 4, 4, 4, 5, 5};
    float[] values = {
      max, max, -max, 0x7p-149f, 0x7p-149f, -max, -max, 0x1p60f, 1, -0x1p60f, 1, 0x1p-24f, 0x1p-60f,
      1, 0x1p-24f
    };
    assertThat(algorithms.sumByKey(keys, values, 6))
        .containsExactly(max, 2 * 0x7p-149f, Float.NEGATIVE_INFINITY, 1, Math.nextUp(1f), 1);
  }

  @Test
  void aKeyOutOfRangeIsNamed() {
    int[] values = {1, 2, 3};
    refused(
        () -> algorithms.sumByKey(new int[] {0, 5, -1}, values, 5),
        "Algorithms.sumByKey: keys must be from 0 to 4, since count is 5, and that at index 1 is"
            + " 5");
    DeviceArray<long[]> wide = scope.upload(new long[] {0, 0, 1L << 32});
    refused(() -> algorithms.maxByKey(wide, values, 5000), "at index 2 is 4294967296");
    byte[] labels = {0, -1, -1};
    device.batch(
        () -> {
          refused(() -> algorithms.sumByKey(labels, values, 256), "is -1; unsigned()");
          assertThat(algorithms.unsigned().sumByKey(labels, values, 256)).startsWith(1).endsWith(5);
        });
  }

  @Test
  void badInputIsRefusedByName() {
    int[] x = {1, 2, 3};
    DeviceArray<int[]> ints = scope.upload(x);
    DeviceArray<float[]> floats = scope.upload(new float[3]);
    refused(() -> algorithms.sumByKey(x, new int[2], 4), "values has 2 elements, and keys has 3");
    refused(() -> algorithms.sumByKey(x, x, -1), "count is -1");
    refused(() -> algorithms.minByKey(floats, x, 4), "keys must hold integers");
    refused(() -> algorithms.sumByKey(x, ints, 4), "call sumLongByKey");
    refused(() -> algorithms.sumLongByKey(x, floats, 4), "call sumByKey");
    refused(() -> algorithms.byRow(0), "at least 1");
    refused(() -> algorithms.byRow(2).sum(x), "ByRow.sum: x has 3 elements, which is no whole");
    refused(() -> algorithms.byRow(1).sum(ints), "call sumLong");
    refused(() -> algorithms.byRow(1).topK(x, 2), "rows of 1 elements, and k is 2");
    refused(() -> algorithms.quantiles(x, 0.5, 95), "from 0 to 1, and none at 95");
    refused(() -> algorithms.quantiles(x, Double.NaN), "none at NaN");
    refused(() -> algorithms.quantiles(new int[0], 0.5), "is empty");
  }

  @Test
  void onlyArraysCompile() {
    assertThat(Stream.of(Algorithms.class, ByRow.class).flatMap(it -> Stream.of(it.getMethods())))
        .filteredOn(method -> method.getDeclaringClass() != Object.class)
        .flatMap((Method method) -> List.of(method.getParameterTypes()))
        .doesNotContain(Object.class);
  }

  @Test
  void resultsJoinTheScopeOfTheirInput() {
    List<DeviceArray<?>> results;
    DeviceArray<int[]> kept;
    try (Scope inner = device.scope()) {
      DeviceArray<int[]> x = inner.upload(new int[] {3, 0, 2, 1});
      kept = scope.add(inner.keep(algorithms.filter(x, "x -> x > 0")));
      results =
          List.of(
              algorithms.filter(x.slice(0, 2), "x -> x > 0"),
              algorithms.argSort(x),
              algorithms.topK(x, 0),
              algorithms.sumLongByKey(x, x, 4),
              algorithms.byRow(2).max(x));
    }
    results.forEach(result -> assertThatIllegalStateException().isThrownBy(result::read));
    assertThat(kept.read()).containsExactly(3, 2, 1);
  }

  @Test
  void aBatchThatFailsSpoilsNoLaterCall() {
    assumeTrue(Shape.of(device) == Shape.NVIDIA || Drivers.isPocl(device));
    Shape shape = Shape.of(device) == Shape.NVIDIA ? Shape.NVIDIA : Shape.GPU;
    var waiting = scope.add(new Algorithms(new Engine(device, shape, true), false));
    Parallel parallel = scope.add(Parallel.on(device));
    int[] x = {1, 2, 3};
    assertThatIllegalArgumentException()
        .isThrownBy(
            () ->
                device.batch(
                    () -> {
                      waiting.inclusiveScan(scope.upload(x));
                      parallel.forEach(
                          1,
                          i -> {
                            throw new IllegalArgumentException();
                          });
                    }));
    waiting.inclusiveScan(x);
    assertThat(x).containsExactly(1, 3, 6);
  }

  @Test
  void aGeneratorDrawsTheSameInAKernel() {
    assumeTrue(!Scale.isOnRusticl(), "Mesa is refused floats.");
    long[] drawn = new long[100];
    scope.add(Parallel.on(device)).forEach(drawn.length, i -> drawn[i] = draw(new Philox(7, i)));
    for (int i = 0; i < drawn.length; i++) {
      assertThat(drawn[i]).isEqualTo(draw(new Philox(7, i)));
    }
    assertThat(drawn).doesNotHaveDuplicates();
    var first = new Philox(7);
    assertThat(first.nextInt()).isEqualTo(Philox.randomInt(7, 0));
    assertThat(first.nextFloat()).isEqualTo(Philox.uniformFloat(7, 1));
    assertThat(first.nextLong()).isEqualTo(Philox.randomLong(7, 1));
    assertThat(first.nextDouble()).isEqualTo(Philox.uniformDouble(7, 2));
  }

  private static long draw(Philox random) {
    long gaussian = (long) (1000 * random.nextGaussian());
    return random.nextLong() + random.nextInt(1000) + gaussian + Philox.randomInt(3, 5);
  }

  private static void refused(Runnable call, String part) {
    assertThatIllegalArgumentException().isThrownBy(call::run).withMessageContaining(part);
  }
}
