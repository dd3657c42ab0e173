package io.kernelbind.tests;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.kernelbind.Device;
import io.kernelbind.Program;
import io.kernelbind.testing.Scale;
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
  void warningsAreLoggedOnRequest() {
    assumeTrue(!Scale.isOnRusticl(), "Mesa keeps no log of a build that succeeds");
    assumeTrue(!Device.best().platform().equals("NVIDIA CUDA"), "NVIDIA's gives no such warning");
    // A driver that finds a program in its cache has no warnings to give.
    Program program =
        Program.of(
            "kernel void answer(global int *out) {\n  out[0] == %dL;\n}"
                .formatted(System.nanoTime()));
    assertThat(logOf(program)).isEmpty();
    System.setProperty("kernelbind.warnings", "true");
    assertThat(logOf(program)).contains("<source>:2:", "warning", "out[0] ==");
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
