package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.kernelbind.Device;
import io.kernelbind.DeviceException;
import io.kernelbind.Range;
import io.kernelbind.testing.Await;
import io.kernelbind.testing.Threads;
import io.kernelbind.testing.Witness;
import io.kernelbind.testing.Witnessed;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Several threads' small calls share their waits, and nobody can tell. */
@Witnessed
class SmallCallsTest {
  @BeforeEach
  void chooseTheMappedWay() {
    assumeTrue(Device.best().platform().matches("NVIDIA CUDA|Portable Computing Language"));
    System.setProperty("kernelbind.transfer", "mapped");
  }

  private static long waits() {
    return Witness.count("calls.clFinish") + Witness.count("calls.clWaitForEvents");
  }

  private static void crowd(Threads.Task task) {
    try {
      Threads.run(8, task);
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  @Test
  void threadsWithABindingEachShareWaitsAndKeepTheirOwnResults() {
    Await.until(
        "waits are shared",
        () -> {
          Witness.set("reset");
          crowd(
              number -> {
                try (Everyday kernels = Everyday.bind()) {
                  for (int i = 0; i < 200; i++) {
                    kernels.addAndCheck(1 + i % 100, 1000 * number + i);
                    assertThat(kernels.squareOf(number + i)).isEqualTo((number + i) * (number + i));
                  }
                }
              });
          return waits() < Witness.count("calls.clEnqueueNDRangeKernel") * 3 / 4;
        });
  }

  @Test
  void aLoneThreadWaitsForItself() throws InterruptedException {
    try (Everyday kernels = Everyday.bind()) {
      Thread.sleep(20);
      for (int i = 0; i < 100; i++) {
        kernels.addAndCheck(10, i);
      }
      assertThat(Witness.count("calls.clEnqueueNDRangeKernel")).isEqualTo(100);
      assertThat(Device.best().usage().objects(io.kernelbind.Usage.Kind.QUEUE)).isZero();
    }
  }

  @Test
  void oneCallsFailureFailsNoOther() {
    var failures = new AtomicInteger();
    try (Everyday kernels = Everyday.bind()) {
      crowd(
          number -> {
            for (int i = 0; i < 100; i++) {
              if (number == 0) {
                assertThatThrownBy(() -> kernels.fill(Range.of(10).local(3), new int[10], 1))
                    .isInstanceOf(IllegalArgumentException.class);
              }
              if (number == 1 && i == 50) {
                Witness.set("fail=1,-59,once,clEnqueueNDRangeKernel");
              }
              try {
                assertThat(kernels.squareOf(i)).isEqualTo(i * i);
              } catch (DeviceException e) {
                failures.incrementAndGet();
              }
            }
          });
    }
    assertThat(Witness.text("fired")).isNotEmpty();
    assertThat(failures.get()).isLessThanOrEqualTo(1);
  }
}
