package io.kernelbind.tests;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.kernelbind.BuildException;
import io.kernelbind.Device;
import io.kernelbind.Diagnostic;
import io.kernelbind.Program;
import io.kernelbind.testing.Drivers;
import io.kernelbind.testing.InProcess;
import io.kernelbind.testing.Jvm;
import io.kernelbind.testing.Witness;
import io.kernelbind.testing.Witnessed;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;
import java.util.logging.StreamHandler;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a user can learn of builds that succeed. */
@Witnessed
class BuildReportsTest {
  @Test
  void everyBuildThatTheDriverMakesIsReportedAndNoOther(@TempDir Path folder) throws IOException {
    Program program = Program.of(Programs.answering("24"));
    Path file = folder.resolve("builds.jfr");
    try (var recording = new Recording()) {
      recording.start();
      for (int round = 0; round < 3; round++) {
        Programs.answer(program);
        Programs.answer(program);
        Device.best().trim();
      }
      recording.dump(file);
    }
    assertThat(Witness.count("calls.clBuildProgram")).isEqualTo(3);
    assertThat(RecordingFile.readAllEvents(file))
        .filteredOn(event -> event.getEventType().getName().equals("io.kernelbind.Build"))
        .hasSize(3);
  }

  @Test
  void aWarningOfThePreprocessorComesOnce() {
    Program program = Program.of("#warning hey\nkernel void k(global int *x) { *x = 1; }");
    assertThat(program.warnings(Device.best())).hasSize(1);
  }

  @Test
  void aProgramThatDoesNotBuildHasErrorsInPlaceOfWarnings() {
    String sloppy = "kernel void k(global int *x) {\n  *x == 1;\n}\n";
    assertThat(Program.of(sloppy).option("-Werror").warnings(Device.best()))
        .filteredOn(it -> it.severity() == Diagnostic.Severity.WARNING)
        .map(Diagnostic::line)
        .containsExactly(2);
    assertThatThrownBy(() -> Program.of(sloppy + "typo").warnings(Device.best()))
        .isInstanceOf(BuildException.class)
        .hasMessageContaining("typo");
  }

  @ParameterizedTest
  @CsvSource({"false, false", "true, false", "false, true", "true, true"})
  void warningsAreLoggedOrErrorsOnRequestWhateverWasBuiltBefore(boolean logged, boolean posing) {
    assumeTrue(!posing || Drivers.isPocl(Device.best()));
    Jvm jvm = Jvm.of(Sloppy.class).property("kernelbind.warnings", String.valueOf(logged));
    (posing ? jvm.witness("platform=NVIDIA CUDA;lasting_options") : jvm).succeed();
    Everyday.bind().dispose();
  }

  static class Sloppy {
    public static void main(String[] args) {
      assertThat(Programs.answer(Program.of(Programs.answering("1")).option("-Werror"))).isOne();
      for (int round = 0; round < 2; round++) {
        // The typedef takes a further build, which measures it.
        Program program =
            Program.of(
                "typedef int T; kernel void answer(global T *out) {\n  out[0] == %d;\n}"
                    .formatted(round));
        if (Boolean.getBoolean("kernelbind.warnings")) {
          assertThat(logOf(program)).contains("<source>:2:", "warning", "out[0] ==");
        } else {
          assertThat(logOf(program)).isEmpty();
        }
        assertThat(Programs.failure(program.option("-Werror")))
            .hasMessageContainingAll("<source>:2:", "error", "out[0] ==");
      }
    }
  }

  @Test
  @InProcess("the device itself needs a helper")
  void aProgramStillRunsWhereNoHelperCanTryItsWarnings() {
    assumeTrue(Drivers.isPocl(Device.best()));
    Jvm.of(Alone.class).witness("platform=NVIDIA CUDA;fail=1,-2,onward,clCreateContext").succeed();
    Everyday.bind().dispose();
  }

  static class Alone {
    public static void main(String[] args) {
      Device.all();
      // Only helpers keep the fault.
      Witness.set("clear");
      assertThat(logOf(Program.of(Programs.answering("1")).option("-Werror")))
          .contains("-Werror is not applied to");
    }
  }

  private static String logOf(Program program) {
    var log = new ByteArrayOutputStream();
    var handler = new StreamHandler(log, new SimpleFormatter());
    Logger logger = Logger.getLogger("io.kernelbind");
    logger.addHandler(handler);
    try {
      Programs.answer(program);
    } finally {
      logger.removeHandler(handler);
      handler.flush();
    }
    return log.toString(UTF_8);
  }
}
