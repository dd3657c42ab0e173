package io.kernelbind.signal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.kernelbind.Device;
import io.kernelbind.DeviceException;
import io.kernelbind.Kernels;
import io.kernelbind.Program;
import io.kernelbind.Range;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

@EnabledOnOs(OS.LINUX)
class IsolationTest {
  @Test
  void plansSurviveTheirHelper() {
    assumeTrue(Device.best().kind() == Device.Kind.CPU, "It makes a bad access.");
    Device safe = Device.best().isolated();
    float[] x = {1, 2, 3, 4};
    try (Fft fft = Fft.on(safe);
        Convolution convolution = Convolution.on(safe);
        Kernels risky =
            safe.load(Program.of("kernel void wild(global float* x, long i) { x[i] = 1; }"))) {
      Runnable check =
          () -> {
            assertThat(fft.forwardReal(x))
                .containsExactly(new float[] {10, 0, -2, 2, -2, 0}, within(1e-6f));
            assertThat(convolution.convolve(x, Weights.of(new float[] {1, 10, 100}), Edge.VALID))
                .containsExactly(123, 234);
          };
      check.run();
      assertThatThrownBy(() -> risky.kernel("wild").call(Range.of(1), new float[1], 1L << 45))
          .isInstanceOfSatisfying(
              DeviceException.class, e -> assertThat(e.isDeviceLost()).isTrue());
      check.run();
    } finally {
      safe.trim();
    }
  }
}
