package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.kernelbind.Device;
import io.kernelbind.DeviceException;
import io.kernelbind.Range;
import io.kernelbind.testing.Drivers;
import io.kernelbind.testing.InProcess;
import io.kernelbind.testing.Jvm;
import io.kernelbind.testing.Threads;
import io.kernelbind.testing.Witness;
import io.kernelbind.testing.Witnessed;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** Several threads' small calls share their waits, and nobody can tell. */
@Witnessed
class SmallCallsTest {
  @BeforeEach
  void chooseTheMappedWay() {
    assumeTrue(Drivers.isPoclOrNvidia(Device.best()));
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

  /** Linux shows the first 15 characters of a thread's name. */
  private static boolean hasDispatcher() {
    try (Stream<Path> threads = Files.list(Path.of("/proc/self/task"))) {
      return threads.anyMatch(thread -> nameOf(thread).equals("kernelbind-disp"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String nameOf(Path thread) {
    try {
      return Files.readString(thread.resolve("comm")).strip();
    } catch (IOException ended) {
      return "";
    }
  }

  /** With no way forced, so that the runtime itself decides which calls to combine. */
  @Test
  @InProcess("the dispatcher would be the helper's")
  @EnabledOnOs(OS.LINUX)
  void onAGpuALoneThreadWaitsForItselfAndACrowdSharesItsWaits() {
    Jvm.of(OnAGpu.class).witness("gpu;nv_buffers").succeed();
    Everyday.bind().dispose(); // The witness must see a call.
  }

  static class OnAGpu {
    public static void main(String[] args) {
      try (Everyday kernels = Everyday.bind()) {
        for (int i = 0; i < 300; i++) {
          kernels.addAndCheck(10, i);
          assertThat(hasDispatcher()).isFalse();
        }
        assertThat(Witness.count("calls.clEnqueueWriteBuffer")).isLessThan(300);
      }
      var combined = new AtomicBoolean();
      crowd(
          number -> {
            try (Everyday kernels = Everyday.bind()) {
              for (int i = 0; i < 400; i++) {
                kernels.addAndCheck(1 + i % 100, 1000 * number + i);
                assertThat(kernels.squareOf(number + i)).isEqualTo((number + i) * (number + i));
                combined.compareAndSet(false, i % 50 == 0 && hasDispatcher());
              }
            }
          });
      assertThat(combined).isTrue();
      assertThat(waits()).isLessThan(Witness.count("calls.clEnqueueNDRangeKernel"));
      Witness.assertClean();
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
