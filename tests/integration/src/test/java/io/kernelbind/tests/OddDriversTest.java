package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.kernelbind.Device;
import io.kernelbind.KernelbindException;
import io.kernelbind.testing.Drivers;
import io.kernelbind.testing.Jvm;
import io.kernelbind.testing.Witness;
import io.kernelbind.testing.Witnessed;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Machines whose drivers are missing, old, broken or alike. */
@Witnessed
@EnabledOnOs(OS.LINUX)
class OddDriversTest {
  /** Prints why there is no device. */
  static class NoDevice {
    public static void main(String[] args) {
      assertThat(Device.all()).isEmpty();
      assertThat(Device.skipped()).anyMatch(reason -> reason.contains(args[0]));
      assertThatThrownBy(Device::best)
          .isInstanceOf(KernelbindException.class)
          .hasMessageContaining(args[0])
          .hasMessageFindingMatch("(?is)install.*pocl");
    }
  }

  @Test
  void withNoOpenClLibraryBestSaysWhatToInstall(@TempDir Path libraries) throws IOException {
    // The dynamic linker stops at the first file of the right name, even if it cannot load it.
    Files.createFile(libraries.resolve("libOpenCL.so"));
    Files.createFile(libraries.resolve("libOpenCL.so.1"));

    Jvm jvm = Jvm.of(NoDevice.class, "no OpenCL library").environment("LD_LIBRARY_PATH", libraries);
    assertThat(jvm.succeed()).isEmpty();
  }

  @Test
  void withNoPlatformBestSaysWhatToInstall(@TempDir Path noVendors) {
    Jvm jvm =
        Jvm.of(NoDevice.class, "no platform")
            .environment("OCL_ICD_VENDORS", noVendors)
            .environment("OCL_ICD_FILENAMES", null);
    assertThat(jvm.succeed()).isEmpty();
  }

  @Test
  void aDriverOfOpenCl11IsLeftOutAndTheReasonIsLogged() {
    Jvm jvm = Jvm.of(NoDevice.class, "OpenCL 1.1").witness("version=1.1");

    assertThat(jvm.environment("KERNELBIND_LOG", "info").succeed())
        .contains("OpenCL 1.1", "1.2 is needed");
  }

  @ParameterizedTest
  @CsvSource({"empty, has no device", "failing, CL_OUT_OF_HOST_MEMORY"})
  void aUselessPlatformDoesNotHideAGoodOne(String decoy, String reason) {
    Jvm jvm = Jvm.of(BesideADecoy.class, Device.all().size(), reason).witness("decoy=" + decoy);
    assertThat(jvm.succeed()).isEmpty();
  }

  static class BesideADecoy {
    public static void main(String[] args) {
      assertThat(Device.all()).hasSize(Integer.parseInt(args[0]));
      assertThat(Device.skipped()).anyMatch(reason -> reason.contains(args[1]));
      try (Everyday kernels = Everyday.bind()) {
        assertThat(kernels.squareOf(3)).isEqualTo(9);
      }
      Witness.assertClean();
    }
  }

  @Test
  void twoDevicesOfOneNameAreDistinctAndEachCanBeChosen() {
    Device device = Device.best();
    assumeTrue(Drivers.isPocl(device), "only PoCL makes twins");
    String driver = device.name().startsWith("pthread") ? "pthread" : "cpu";

    Jvm.of(Twins.class)
        .witness("name=Twin")
        .environment("POCL_DEVICES", driver + " " + driver)
        .succeed();
  }

  static class Twins {
    public static void main(String[] args) {
      List<Device> twins = Device.all();
      assertThat(twins).hasSizeGreaterThan(1).doesNotHaveDuplicates();
      assertThat(twins).extracting(Device::name).containsOnly("Twin");
      assertThat(twins).extracting(Device::toString).doesNotHaveDuplicates();

      for (Device twin : twins) {
        System.setProperty("kernelbind.device", Integer.toString(twin.index()));
        try (Everyday kernels = Everyday.bind()) {
          assertThat(kernels.squareOf(3)).isEqualTo(9);
          assertThat(twins).filteredOn(it -> it.usage().objects() > 0).containsExactly(twin);
        }
      }
      Witness.assertClean();
    }
  }
}
