package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;

import io.kernelbind.Device;
import io.kernelbind.Kernel;
import io.kernelbind.Kernels;
import io.kernelbind.Program;
import io.kernelbind.Range;
import io.kernelbind.testing.Jvm;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What a kernel prints has reached standard output when its call is over. */
class PrintfTest {
  @Test
  void aKernelsLinesKeepTheirPlaceAmongJavas() {
    assertThat(Jvm.of(Printing.class).succeed().lines().filter(line -> line.startsWith("> ")))
        .containsExactly(
            "> kernel 1",
            "> called",
            "> kernel 2",
            "> joined",
            "> kernel 3",
            "> kernel 4",
            "> batched");
  }

  static class Printing {
    public static void main(String[] args) {
      Device device = Device.best();
      Range one = Range.of(1);
      String source = "kernel void say(int n) { printf(\"> kernel %d\\n\", n); }";
      try (Kernels kernels = device.load(Program.of(source))) {
        Kernel say = kernels.kernel("say");
        say.call(one, 1);
        System.out.println("> called");
        say.callAsync(one, 2).join();
        System.out.println("> joined");
        device.batch(() -> List.of(3, 4).forEach(n -> say.call(one, n)));
        System.out.println("> batched");
      }
    }
  }
}
