package io.kernelbind.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.kernelbind.Device;
import io.kernelbind.testing.Drivers;
import io.kernelbind.testing.Jvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MainTest {
  @Test
  void listsEveryDevice() {
    String output = Sandbox.run("devices").succeeded();

    assertThat(Device.all())
        .isNotEmpty()
        .allSatisfy(d -> assertThat(output).contains(d.index() + "  " + d.name()));
  }

  @Test
  void countsOneComputeUnitInTheSingular() {
    assumeTrue(Drivers.isPocl(Device.best()), "only PoCL can be told its size");
    Jvm jvm = Jvm.of(Main.class, "devices").environment("POCL_MAX_PTHREAD_COUNT", 1);

    assertThat(jvm.environment("POCL_CPU_MAX_CU_COUNT", 1).succeed()).contains(" 1 compute unit,");
  }

  @Test
  void saysWhyADeviceWasLeftOut() {
    Jvm.Result result = Jvm.of(Main.class, "devices").witness("version=1.1").run();

    assertThat(result.output()).containsPattern("Left out: .*1\\.1");
    assertThat(result.status()).isEqualTo(3);
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void saysWhatToInstall(@TempDir Path noDrivers) {
    Jvm.Result result =
        Jvm.of(Main.class, "devices").environment("OCL_ICD_VENDORS", noDrivers).run();

    assertThat(result.output()).containsIgnoringCase("install").doesNotContain("Exception");
    assertThat(result.status()).isEqualTo(3);
  }

  @Test
  void choosesDevicesByIndexOrName(@TempDir Path folder) throws IOException {
    Path file = Files.writeString(folder.resolve("k.cl"), "kernel void k() {}");
    String first = Device.all().get(0).name();

    assertThat(Sandbox.run("check", file, "--device=0", "--device", "all").succeeded().lines())
        .hasSameSizeAs(Device.all())
        .first()
        .asString()
        .contains(first);
    Sandbox.Result missing = Sandbox.run("check", file, "--device", "abacus");
    assertThat(missing.status()).isEqualTo(Status.NO_DEVICE);
    assertThat(missing.err()).contains("abacus", first);
  }

  @ParameterizedTest
  @CsvSource({
    "chek, There is no command chek",
    "check, needs something to work on",
    "devices 0, takes no operand",
    "check x.cl --name N, no option --name",
    "check x.cl --device, --device needs a value",
    "check target/absent, 'target/absent is no folder'",
    "generate absent.cl, Cannot find absent.cl",
    "generate x.cl --name 1st, cannot name an interface",
    "generate x.cl --output a --output b, only once",
  })
  void refusesAWrongCommandLine(String line, String message) {
    Sandbox.Result result = Sandbox.run((Object[]) line.split(" "));

    assertThat(result.status()).isEqualTo(Status.USAGE);
    assertThat(result.err()).contains(message);
  }

  @Test
  void helps() {
    assertThat(Sandbox.run("--help").succeeded())
        .contains("devices", "check", "generate", "precompile");
    assertThat(Sandbox.run("generate", "--help").succeeded())
        .contains("--name")
        .doesNotContain("--skip");
  }
}
