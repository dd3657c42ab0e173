package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.kernelbind.BuildException;
import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.DeviceException;
import io.kernelbind.HostArray;
import io.kernelbind.Kernels;
import io.kernelbind.Profile;
import io.kernelbind.Program;
import io.kernelbind.Range;
import io.kernelbind.Usage;
import io.kernelbind.testing.Await;
import io.kernelbind.testing.Drivers;
import io.kernelbind.testing.InProcess;
import io.kernelbind.testing.Jdk;
import io.kernelbind.testing.Jvm;
import io.kernelbind.testing.Witness;
import io.kernelbind.testing.Witnessed;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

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
  @InProcess("a helper registers no Java array")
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
  @InProcess("the witness counts that call only in its own process")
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
  @InProcess("a helper recovers")
  void nvidiaRefusesAWorkGroupOnlyAtTheLaunchAndNeverRecoversFromALoss() {
    assumeTrue(Device.best().maxWorkGroupSize() >= 128);
    Jvm.of(Nvidia.class).witness("gpu;platform=NVIDIA CUDA;kernel_work_group=64").succeed();
    Everyday.bind().dispose(); // The witness must see a call.
  }

  /** On NVIDIA's driver, a kernel that has been brief is timed without an event. */
  @Test
  void theLimitEndsAKernelThatWasBriefUntilNow() {
    assumeTrue(Device.best().kind() == Device.Kind.CPU);
    Jvm.of(BriefThenEndless.class).witness("platform=NVIDIA CUDA").succeed();
    Everyday.bind().dispose();
  }

  static class BriefThenEndless {
    public static void main(String[] args) {
      var program = Program.of("kernel void spin(global volatile int* x) { while (*x) {} }");
      // The limit holds for the compiler too, so the helper must find its work in the cache.
      try (Kernels kernels = Device.best().load(program)) {
        kernels.kernel("spin").call(Range.of(1), new int[] {0});
      }
      Device device = Device.best().isolated(Duration.ofSeconds(3));
      try (Kernels kernels = device.load(program)) {
        for (int call = 0; call < 500; call++) {
          kernels.kernel("spin").call(Range.of(1), new int[] {0});
        }
        assertThatThrownBy(() -> kernels.kernel("spin").call(Range.of(1), new int[] {1}))
            .isInstanceOf(DeviceException.class)
            .hasMessageContainingAll("a kernel ran for more than its limit", "spin");
      }
    }
  }

  @Test
  void amdRunsGroupsUpToTheKernelsLimitAndNotOnlyToTheDevices() {
    // A GPU's kernel has a limit of its own, which the witness cannot raise.
    assumeTrue(Device.best().kind() == Device.Kind.CPU && Device.best().maxWorkGroupSize() >= 512);
    String habit = "gpu;stated_work_group=256;kernel_work_group=512;platform=";
    assertThat(
            Jvm.of(LargeGroup.class)
                .witness(habit + "AMD Accelerated Parallel Processing")
                .succeed())
        .contains("stated 256, ran 512");
    assertThat(Jvm.of(LargeGroup.class).witness(habit + "Another").run().output())
        .contains("256 at most");
    Everyday.bind().dispose();
  }

  static class LargeGroup {
    public static void main(String[] args) {
      String source =
          "kernel __attribute__((reqd_work_group_size(512, 1, 1))) void size(global int* x) { if"
              + " (get_local_id(0) == 0) *x = get_local_size(0); }";
      try (Kernels kernels = Device.best().load(Program.of(source))) {
        int[] size = {0};
        kernels.kernel("size").call(Range.of(512), size);
        System.out.println("stated " + Device.best().maxWorkGroupSize() + ", ran " + size[0]);
      }
    }
  }

  @Test
  @InProcess("an isolated device needs no trial")
  void sourceThatMayEndMesasCompilerIsTriedInAHelperFirst() {
    assumeTrue(Drivers.isPocl(Device.best()));
    Jvm.of(OnMesa.class).witness("platform=rusticl").succeed();
    Everyday.bind().dispose();
  }

  static class OnMesa {
    public static void main(String[] args) {
      for (String member : List.of("int items[];", "int *items [ 0 ];", "int items[][2];")) {
        String source = "struct Blob { int count; " + member + " };\n";
        assertThatThrownBy(
                () -> Programs.answer(Program.of(source + "#pragma clang __debug crash\n")))
            .isInstanceOf(BuildException.class)
            .hasMessageContainingAll("trial build", "flexible array member");
      }
      String harmless = "typedef int Unused[]; kernel void answer(global int* x) { *x = 5; }";
      assertThat(Programs.answer(Program.of(harmless))).isEqualTo(5);
      Await.until("no helper is left", () -> ProcessHandle.current().children().count() == 0);
    }
  }

  @Test
  void appleSiliconsTicksBecomeNanoseconds() {
    Jvm.of(Ticking.class).witness("platform=Apple;name=Apple M2;tick=42").succeed();
    assertThat(Jvm.of(Ticking.class).witness("platform=Another;tick=42").run().status())
        .isNotZero();
    Everyday.bind().dispose();
  }

  static class Ticking {
    public static void main(String[] args) {
      String source =
          "kernel void slow(global float* x) { for (int i = 0; i < 60000; i++) *x = sin(*x); }";
      try (Kernels kernels = Device.best().load(Program.of(source).profiled())) {
        double share = 0;
        for (int i = 0; i < 30; i++) {
          Profile.Call call = kernels.kernel("slow").measure(Range.of(1), new float[] {1});
          long inKernel =
              call.events().stream()
                  .filter(event -> event.kind() == Profile.Event.Kind.KERNEL)
                  .mapToLong(event -> event.end() - event.start())
                  .sum();
          share = Math.max(share, (double) inKernel / (double) (call.end() - call.start()));
        }
        assertThat(share).isBetween(0.05, 1.01);
      }
    }
  }

  @Test
  void aModulesConstantParameterNeedsNoWordFromTheDriver(@TempDir Path place) throws IOException {
    Device device = Device.best();
    Path file = place.resolve("last.kbm");
    Program.of("kernel void last(constant char* x, int at, global int* out) { *out = x[at]; }")
        .writeModule(file, List.of(device), false);
    device.trim();
    // Checked mode must put no guards around it, since they would not fit in constant memory.
    byte[] all = new byte[(int) Math.min(1 << 16, device.constantMemory())];
    all[all.length - 1] = 7;
    System.setProperty("kernelbind.check", "true");
    // So that it is the driver that fills the guards.
    System.setProperty("kernelbind.transfer", "staged");
    List<Long> fills = new ArrayList<>();
    for (String habit : List.of("reset", "reset;no_argument_info")) {
      Witness.set(habit);
      try (Kernels kernels = device.load(Program.module(file))) {
        int[] out = {0};
        kernels.kernel("last").call(Range.of(1), all, all.length - 1, out);
        assertThat(out).containsExactly(7);
      }
      device.trim();
      fills.add(Witness.count("calls.clEnqueueFillBuffer"));
    }
    assertThat(fills.get(1)).isPositive().isEqualTo(fills.get(0));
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
