package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.kernelbind.BuildException;
import io.kernelbind.Device;
import io.kernelbind.Kernels;
import io.kernelbind.Program;
import io.kernelbind.Range;
import java.util.Objects;

/** Builds programs whose kernel {@code answer} gives one number. */
final class Programs {
  private Programs() {}

  static String answering(String expression) {
    return "kernel void answer(global int *out) { out[0] = " + expression + "; }\n";
  }

  static int answer(Program program) {
    try (Kernels kernels = Device.best().load(program)) {
      int[] out = new int[1];
      kernels.kernel("answer").call(Range.of(1), (Object) out);
      return out[0];
    }
  }

  static BuildException failure(Program program) {
    return Objects.requireNonNull(
        catchThrowableOfType(BuildException.class, () -> Device.best().load(program).dispose()),
        "The program was built.");
  }
}
