package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.Local;
import io.kernelbind.Out;
import io.kernelbind.Range;
import io.kernelbind.Source;
import io.kernelbind.testing.Witness;
import io.kernelbind.testing.Witnessed;
import org.junit.jupiter.api.Test;

/** A launch runs every item once, or is refused with the numbers that are at odds. */
@Witnessed
class LaunchLimitsTest {
  @Source(
      """
      kernel void visit(global int* visits) { atomic_inc(visits + get_global_id(0)); }

      kernel __attribute__((reqd_work_group_size(8, 1, 1)))
      void visitInEights(global int* visits) { atomic_inc(visits + get_global_id(0)); }

      kernel void visitThrough(global int* visits, local int* scratch) {
        scratch[get_local_id(0)] = 1;
        visits[get_global_id(0)] = scratch[get_local_id(0)];
      }
      """)
  interface Visits extends Binding {
    void visit(Range range, @Out int[] visits);

    void visitInEights(Range range, @Out int[] visits);

    void visitThrough(Range range, @Out int[] visits, Local scratch);
  }

  /** Room for items that should not run. */
  private final int[] visits = new int[2048];

  private void assertVisitedOnce(int items) {
    for (int i = 0; i < visits.length; i++) {
      assertThat(visits[i]).as("visits of item %d", i).isEqualTo(i < items ? 1 : 0);
    }
  }

  @Test
  void aRangeBeyondTheKernelsWorkGroupLimitNeedsNoLocalSize() {
    Witness.set("kernel_work_group=256");
    try (Visits kernels = Device.best().bind(Visits.class)) {
      kernels.visit(Range.of(1000), visits);
      assertVisitedOnce(1000);

      assertThatIllegalArgumentException()
          .isThrownBy(() -> kernels.visit(Range.of(1000).local(500), visits))
          .withMessageContainingAll("500", "256");
    }
  }

  @Test
  void aRequiredWorkGroupSizeNeedsNoLocalSize() {
    try (Visits kernels = Device.best().bind(Visits.class)) {
      kernels.visitInEights(Range.of(1000), visits);
      assertVisitedOnce(1000);
    }
  }

  @Test
  void aLocalSizeThatDoesNotDivideTheRangeIsRefused() {
    try (Visits kernels = Device.best().bind(Visits.class)) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> kernels.visit(Range.of(10).local(4), visits))
          .withMessageMatching("(?s)(?=.*\\b10\\b)(?=.*\\b4\\b).*");
      assertVisitedOnce(0);
    }
  }

  @Test
  void tooMuchLocalMemoryIsRefusedAndTheBindingStaysUsable() {
    Device device = Device.best();
    long wanted = 4 * device.localMemory();
    Range range = Range.of(8).local(8);
    try (Visits kernels = device.bind(Visits.class)) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> kernels.visitThrough(range, visits, Local.bytes(wanted)))
          .satisfies(
              refusal ->
                  assertThat(refusal.getMessage().replace(",", ""))
                      .contains(Long.toString(wanted), Long.toString(device.localMemory())));

      kernels.visitThrough(range, visits, Local.elements(8));
      assertVisitedOnce(8);
    }
  }
}
