package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.Range;
import io.kernelbind.Source;
import io.kernelbind.testing.Witness;
import io.kernelbind.testing.Witnessed;
import java.util.List;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

/** Exactly the items that a range asks for run. */
@Witnessed
class RangeTest {
  /** {@code seen} gets the number of items, then the sizes, local sizes and offsets. */
  @Source(
      """
      kernel void visit(global int* visits, global long* seen) {
        int index = 0;
        for (int d = get_work_dim() - 1; d >= 0; d--) {
          index = index * get_global_size(d) + (get_global_id(d) - get_global_offset(d));
        }
        atomic_inc(visits + index);
        if (index == 0) {
          for (int d = 0; d < get_work_dim(); d++) {
            seen[d] = get_global_size(d);
            seen[3 + d] = get_local_size(d);
            seen[6 + d] = get_global_id(d);
          }
        }
      }
      """)
  interface Visitor extends Binding {
    void visit(Range range, int[] visits, long[] seen);
  }

  /** Returns the global sizes, the local sizes and the first ids, with three places for each. */
  private static long[] visit(Range range, int items) {
    int[] visits = new int[512];
    long[] seen = new long[9];
    try (Visitor visitor = Device.best().bind(Visitor.class)) {
      visitor.visit(range, visits, seen);
    }
    assertThat(visits).isEqualTo(IntStream.range(0, 512).map(i -> i < items ? 1 : 0).toArray());
    return seen;
  }

  @Test
  void aRangeGivesBackWhatItWasGiven() {
    Range plain = Range.of(6, 8);
    Range full = plain.local(3, 4).offset(10, 20).roundedUp();

    assertThat(plain.localSize(1)).isEmpty();
    assertThat(plain.globalOffset(1)).isZero();
    assertThat(plain.isRoundedUp()).isFalse();
    assertThat(full.localSize(1)).hasValue(4);
    assertThat(full.globalOffset(1)).isEqualTo(20);
    assertThat(full.isRoundedUp()).isTrue();
    assertThatThrownBy(() -> plain.localSize(2)).hasMessageContaining("dimensions");
    assertThatThrownBy(() -> full.globalOffset(2)).hasMessageContaining("dimensions");
  }

  @Test
  void eachItemRunsOnceInAnyNumberOfDimensions() {
    assertThat(visit(Range.of(257), 257)).startsWith(257, 0, 0);
    assertThat(visit(Range.of(7, 1), 7)).startsWith(7, 1, 0);
    assertThat(visit(Range.of(3, 5, 7), 105)).startsWith(3, 5, 7);
  }

  @Test
  void localSizesAndOffsetsReachTheKernel() {
    Range range = Range.of(4, 6, 2).local(2, 3, 1).offset(5, 0, 1 << 30);
    assertThat(visit(range, 48)).containsExactly(4, 6, 2, 2, 3, 1, 5, 0, 1 << 30);
  }

  @Test
  void roundingGrowsToTheNextWholeGroup() {
    assertThat(visit(Range.of(3, 6, 2).roundedUp().local(2, 3, 1), 48))
        .startsWith(4, 6, 2, 2, 3, 1);
    assertThat(visit(Range.of(100).roundedUp(), 128)).startsWith(128, 0, 0, 64);
  }

  @Test
  void anEmptyRangeDoesNothing() {
    assertThat(visit(Range.of(0), 0)).containsOnly(0);
    assertThat(visit(Range.of(5, 0, 5).local(4, 4, 4).roundedUp(), 0)).containsOnly(0);
    assertThat(Witness.count("calls.clEnqueueNDRangeKernel")).isZero();
  }

  @Test
  void aRangeIsAnImmutableValueOfLongs() {
    long[] local = {2, 4};
    Range plain = Range.of(1L << 40, 8);
    Range range = plain.local(local).offset(1, 0).roundedUp();
    local[0] = 99;

    assertThat(plain).isEqualTo(Range.of(1L << 40, 8)).isNotEqualTo(range);
    Range same = plain.roundedUp().offset(1, 0).local(2, 4);
    assertThat(range).isEqualTo(same).hasSameHashCodeAs(same);
    assertThat(range)
        .hasToString("Range.of(1099511627776, 8).local(2, 4).offset(1, 0).roundedUp()");
    assertThat(range.dimensions()).isEqualTo(2);
    assertThat(range.size(0)).isEqualTo(1L << 40);
  }

  @Test
  void senselessNumbersAreRefused() {
    List<ThrowingCallable> senseless =
        List.of(
            () -> Range.of(-1),
            () -> Range.of(Long.MAX_VALUE),
            () -> Range.of(1L << 32, 1L << 32),
            () -> Range.of(4).local(0),
            () -> Range.of(4).local(2, 2),
            () -> Range.of(4, 4).offset(1),
            () -> Range.of(4).offset(-1),
            () -> Range.of(4).size(1),
            () -> visit(Range.of(1L << 40).local(1L << 40), 0));
    assertThat(senseless).allSatisfy(call -> assertThatIllegalArgumentException().isThrownBy(call));
  }
}
