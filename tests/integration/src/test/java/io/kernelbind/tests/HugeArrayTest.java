package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.management.OperatingSystemMXBean;
import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.Kernels;
import io.kernelbind.Program;
import io.kernelbind.Range;
import io.kernelbind.testing.FullOnly;
import io.kernelbind.testing.Jdk;
import io.kernelbind.testing.Jvm;
import io.kernelbind.testing.Scale;
import io.kernelbind.testing.Witnessed;
import java.lang.management.ManagementFactory;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** An array of more than 2^31 bytes works, or is refused with its size and the device's limit. */
@Witnessed
class HugeArrayTest {
  private static final int LENGTH = 540_000_000;
  private static final long BYTES = 2_160_000_000L;

  /** The array, and two copies where a CPU is made to stage it. */
  private static final long MEMORY_NEEDED = 8L << 30;

  private static Jvm jvm(Jdk jdk) {
    var system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
    assumeTrue(system.getTotalMemorySize() >= MEMORY_NEEDED, "too little memory");
    return Jvm.of(Huge.class).on(jdk).uncheckedJni().flags("-XX:+UseG1GC", "-Xmx2300m");
  }

  static Stream<Arguments> ways() {
    return Scale.isFull()
        ? Jdk.all().stream()
            .flatMap(jdk -> Stream.of("", "chunked").map(way -> Arguments.of(jdk, way)))
        : Stream.of(Arguments.of(Jdk.newest(), ""));
  }

  @ParameterizedTest(name = "{0}, transfer={1}")
  @MethodSource("ways")
  void theLastElementIsReached(Jdk jdk, String way) {
    String output = jvm(jdk).property("kernelbind.transfer", way).succeed();
    assertThat(output).contains(Device.best().maxAllocation() >= BYTES ? "last=7.0" : "refused");
  }

  @Test
  @FullOnly
  void aDeviceThatCannotHoldItSaysSo() {
    assertThat(jvm(Jdk.current()).witness("allocation=" + (1 << 30)).succeed()).contains("refused");
  }

  /** NVIDIA's driver counts what it fills in 32 bits. */
  @Test
  @FullOnly
  void aFillReachesTheLastElement() {
    Device device = Device.best();
    long length = (device.kind() == Device.Kind.GPU ? 1L << 32 : 1L << 31) + 5;
    assumeTrue(device.maxAllocation() >= length);
    for (int round = 0; round < 2; round++) {
      try (DeviceArray<byte[]> x = device.allocate(byte[].class, length)) {
        assertThat(x.slice(length - 9, 9).read()).as("used again").containsOnly(0);
        x.fill(1);
        x.slice(length - 2, 1).fill(2);
        assertThat(x.slice(length - 7, 7).read()).containsExactly(1, 1, 1, 1, 1, 2, 1);
        assertThat(x.slice(0, 9).read()).containsOnly(1);
      }
    }
  }

  static class Huge {
    public static void main(String[] args) {
      Device device = Device.best();
      String source = "kernel void poke(global float* x, long at) { x[at] += 4; }";
      try (Kernels kernels = device.load(Program.of(source))) {
        float[] x = new float[LENGTH];
        x[LENGTH - 1] = 3;
        Runnable call = () -> kernels.kernel("poke").call(Range.of(1), x, LENGTH - 1L);
        if (device.maxAllocation() >= BYTES) {
          call.run();
          System.out.println("last=" + x[LENGTH - 1]);
        } else {
          assertThatIllegalArgumentException()
              .isThrownBy(call::run)
              .withMessageContainingAll("'x'", BYTES + " bytes", "" + device.maxAllocation());
          System.out.println("refused");
        }
      }
    }
  }
}
