package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.DeviceException;
import io.kernelbind.HostArray;
import io.kernelbind.Program;
import io.kernelbind.Range;
import io.kernelbind.Usage;
import io.kernelbind.testing.Jdk;
import io.kernelbind.testing.Jvm;
import io.kernelbind.testing.Witness;
import io.kernelbind.testing.Witnessed;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** Drivers that use the freedom which OpenCL gives them. The witness poses as each. */
@Witnessed
class DriverHabitsTest {
  @Test
  void aCpuThatKeepsItsOwnCopyOfHostMemoryGivesRightResults() {
    Jvm.of(Caching.class).on(Jdk.newest()).uncheckedJni().witness("caching").succeed();
  }

  static class Caching {
    public static void main(String[] args) {
      Device device = Device.best();
      try (Everyday kernels = Everyday.bind();
          DeviceArray<int[]> onDevice = device.allocate(int[].class, 1);
          HostArray<int[]> onHost = device.allocateHost(int[].class, 1)) {
        for (int value = 2; value < 5; value++) {
          assertThat(kernels.squareOf(value)).isEqualTo(value * value);
          kernels.addAndCheck(100_000, value);
          for (DeviceArray<int[]> array : java.util.List.of(onDevice, onHost)) {
            array.write(new int[] {value});
            kernels.square(Everyday.ONE, array);
            assertThat(array.read()).containsExactly(value * value);
          }
        }
      }
      Witness.assertClean();
    }
  }

  @Test
  void onlyNvidiasDriverIsGivenJavaArraysToRegister() {
    for (String platform : new String[] {"Intel(R) OpenCL Graphics", "NVIDIA CUDA"}) {
      Jvm jvm = Jvm.of(Reusing.class).uncheckedJni().flags("-XX:+UseG1GC");
      assertThat(jvm.witness("gpu;platform=" + platform).succeed())
          .isEqualTo(platform.startsWith("NVIDIA") ? "registered" : "");
    }
  }

  static class Reusing {
    public static void main(String[] args) throws InterruptedException {
      Device device = Device.best();
      int[] reused = new int[1 << 18];
      try (DeviceArray<int[]> array = device.allocate(int[].class, reused.length)) {
        for (int round = 0; round < 40; round++) {
          array.write(reused);
          if (device.usage().objects(Usage.Kind.PINNED_ARRAY) > 0) {
            System.out.print("registered");
            return;
          }
          Thread.sleep(5);
        }
      }
    }
  }

  @Test
  void aDriverWithOnlyTheExtensionIsGivenSpirvThroughIt() {
    Jvm.of(Extension.class).witness("il_extension").succeed();
  }

  static class Extension {
    public static void main(String[] args) {
      Path file =
          Path.of(System.getProperty("test.root"), "java/core/src/test/resources/io/kernelbind");
      // The driver behind the witness may take no SPIR-V at all.
      var unused =
          catchThrowable(
              () -> Device.best().load(Program.spirv(file.resolve("shapes.spv"))).dispose());
      assertThat(Witness.count("calls.clCreateProgramWithILKHR")).isOne();
      assertThat(Witness.count("calls.clCreateProgramWithIL")).isZero();
      Witness.assertClean();
    }
  }

  @Test
  void nvidiaRefusesAWorkGroupOnlyAtTheLaunchAndNeverRecoversFromALoss() {
    assumeTrue(Device.best().maxWorkGroupSize() >= 128);
    Jvm.of(Nvidia.class).witness("gpu;platform=NVIDIA CUDA;kernel_work_group=64").succeed();
    Everyday.bind().dispose(); // The witness must see a call.
  }

  static class Nvidia {
    public static void main(String[] args) {
      try (Everyday kernels = Everyday.bind()) {
        int[] in = {1};
        int[] out = {0};
        Device.best()
            .batch(
                () -> {
                  kernels.add(Everyday.over(1), in, out, 1, 4);
                  assertThatIllegalArgumentException()
                      .isThrownBy(() -> kernels.add(Range.of(128).local(128), in, out, 1, 9))
                      .withMessageContaining("64 at most");
                });
        assertThat(out).as("the output of the refused call").containsExactly(5);

        Witness.set("lose=-9999");
        assertThatThrownBy(() -> kernels.squareOf(3))
            .isInstanceOf(DeviceException.class)
            .hasMessageContaining("restart the JVM")
            .hasMessageNotContaining("bind again");
      }
    }
  }
}
