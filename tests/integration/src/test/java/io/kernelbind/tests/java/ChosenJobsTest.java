package io.kernelbind.tests.java;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kernelbind.Parallel;
import io.kernelbind.testing.Witnessed;
import org.junit.jupiter.api.Test;

/** An argument chooses among a kernel's jobs. */
@Witnessed
class ChosenJobsTest {
  private final int[] large = new int[8];
  private final int[] small = new int[2];

  private void run(Parallel parallel, int job, boolean isOn) {
    parallel.forEach(
        8,
        i -> {
          if (job == 1) {
            large[i]++;
          } else if (job >= 2 && isOn) {
            large[i] = small[i];
          }
        });
  }

  @Test
  void onlyTheChosenJobsIndicesDecideWhetherChecksRun() {
    try (Parallel parallel = Parallel.best()) {
      run(parallel, 1, true);
      run(parallel, 2, false);
      assertThat(large).containsOnly(1);
      // A kernel with checks brings back the record of a failure too.
      assertThat(parallel.profile().latest()).hasSize(2).allMatch(it -> it.bytesDown() <= 32);
      assertThatThrownBy(() -> run(parallel, 3, true))
          .isInstanceOf(ArrayIndexOutOfBoundsException.class);
    }
  }

  /** Runs one item, whose index is out of bounds if all the arguments have their extreme values. */
  private void runIfExtreme(Parallel parallel, byte tiny, short brief, char letter, int whole) {
    parallel.forEach(
        1,
        i -> {
          if (tiny == -128 && brief < -32_767 && letter > 65_534 && whole != 0 && whole <= -1) {
            small[i + 2] = 1;
          }
        });
  }

  @Test
  void theHostReadsAnArgumentOfEachTypeAsTheKernelDoes() {
    try (Parallel parallel = Parallel.best()) {
      runIfExtreme(parallel, (byte) 127, Short.MIN_VALUE, Character.MAX_VALUE, -1);
      runIfExtreme(parallel, Byte.MIN_VALUE, Short.MAX_VALUE, Character.MAX_VALUE, -1);
      runIfExtreme(parallel, Byte.MIN_VALUE, Short.MIN_VALUE, 'a', -1);
      runIfExtreme(parallel, Byte.MIN_VALUE, Short.MIN_VALUE, Character.MAX_VALUE, 0);
      for (int whole : new int[] {-1, Integer.MIN_VALUE}) {
        assertThatThrownBy(
                () ->
                    runIfExtreme(
                        parallel, Byte.MIN_VALUE, Short.MIN_VALUE, Character.MAX_VALUE, whole))
            .isInstanceOf(ArrayIndexOutOfBoundsException.class);
      }
    }
  }
}
