package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.Each;
import io.kernelbind.InOut;
import io.kernelbind.Out;
import io.kernelbind.Range;
import io.kernelbind.Reduce;
import io.kernelbind.Scope;
import io.kernelbind.Whole;
import io.kernelbind.testing.Witness;
import io.kernelbind.testing.Witnessed;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Expressions that need no array of Java's: those over a range, and whose result stays. */
@Witnessed
@ParameterizedClass(name = "shape={0}")
@ValueSource(strings = {"cpu", "gpu"})
class ResidentExpressionsTest {
  record Ends(byte first, byte last, byte count) {}

  interface Maths extends Binding {
    @Each("step -> step * index")
    long[] ramp(Range range, long step);

    @Each("() -> index")
    int[][] table(Range range);

    @Each("(x, reversed, n) -> { reversed[n - 1 - index] = x; }")
    void reverse(Range range, int[] x, @Whole @Out int[] reversed, int n);

    @Reduce("() -> index")
    long triangle(Range range);

    @Reduce(
        value = "() -> (Ends) {index + 5, index, 1}",
        by = "(Ends) {a.first, b.last, a.count + b.count}")
    CompletableFuture<DeviceArray<Ends[]>> ends(Range range);

    @Reduce("(x, y) -> x * y")
    DeviceArray<float[]> dot(DeviceArray<float[]> x, DeviceArray<float[]> y);

    @Reduce("(x, y) -> x * y")
    float dot(float[] x, float[] y);

    @Each("(x, divisor) -> { x /= sqrt(divisor[0]); }")
    void shrink(@InOut DeviceArray<float[]> x, @Whole DeviceArray<float[]> divisor);
  }

  @org.junit.jupiter.params.Parameter String shape;

  private final Device device = Device.best();
  private final Scope scope = device.scope();
  private Maths maths;

  @BeforeEach
  void bind() {
    System.setProperty("kernelbind.shape", shape);
    maths = scope.bind(Maths.class);
  }

  @AfterEach
  void close() {
    scope.close();
  }

  @Test
  void aRangeGivesTheIndices() {
    for (long n : new long[] {0, 1, 1025, 8193, 70_001}) {
      assertThat(maths.ramp(Range.of(n), 3))
          .isEqualTo(LongStream.range(0, n).map(i -> 3 * i).toArray());
    }
    for (long n : new long[] {0, 1, 8193, 1 << 21, (1 << 21) + 1}) {
      assertThat(maths.triangle(Range.of(n))).isEqualTo(n * (n - 1) / 2);
    }
    assertThat(maths.table(Range.of(3, 2))).isDeepEqualTo(new int[][] {{0, 1, 2}, {3, 4, 5}});
    assertThat(scope.add(maths.ends(Range.of(20_003)).join()).read())
        .containsExactly(new Ends((byte) 5, (byte) 20_002, (byte) 20_003));
  }

  @Test
  void aRangeMustSuitTheCall() {
    int[] reversed = new int[3];
    maths.reverse(Range.of(3), new int[] {1, 2, 3}, reversed, 3);
    assertThat(reversed).containsExactly(3, 2, 1);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> maths.reverse(Range.of(3), new int[2], reversed, 3))
        .withMessageContaining("it has 2 elements, and the range has 3");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> maths.triangle(Range.of(3).offset(1)))
        .withMessageContaining("offset");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> maths.ends(Range.of(0)))
        .withMessageContaining("the range is empty");
  }

  @Test
  void aResultOnTheDeviceFeedsTheNextCallAndJoinsTheScope() {
    DeviceArray<float[]> length;
    try (Scope inner = device.scope()) {
      DeviceArray<float[]> x = inner.upload(new float[] {2, 2, 2, -2});
      device.batch(() -> maths.shrink(x, maths.dot(x, x)));
      assertThat(x.read()).containsExactly(0.5f, 0.5f, 0.5f, -0.5f);
      length = maths.dot(x.slice(0, 0), x.slice(0, 0));
      assertThat(length.read()).containsExactly(0);
    }
    assertThatIllegalStateException().isThrownBy(length::read);
  }

  @Test
  void aLongIterationMakesFewBuffers() {
    DeviceArray<float[]> x = scope.upload(new float[] {3, 4});
    Witness.set("reset");
    device.batch(
        () -> {
          for (int step = 0; step < 1000; step++) {
            maths.dot(x, x).dispose();
          }
        });
    assertThat(Witness.count("created.buffer")).isBetween(1L, 150L);
  }

  /** On a GPU the first ends in its own launch, and the second in another. */
  @Test
  void whereTheArraysLieChangesNoBit() {
    var random = new Random(4);
    for (int n : new int[] {1, 8192, 8193, 300_001, 300_001, 1 << 21}) {
      float[] x = new float[n];
      for (int i = 0; i < n; i++) {
        x[i] = random.nextFloat();
      }
      DeviceArray<float[]> resident = scope.upload(x);
      assertThat(maths.dot(resident, resident).read()).containsExactly(maths.dot(x, x));
    }
  }
}
