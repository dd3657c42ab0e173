package io.kernelbind.samples.volume;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.kernelbind.testing.Jvm;
import io.kernelbind.testing.Printed;
import io.kernelbind.testing.Witnessed;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import java.util.stream.Stream;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@Witnessed
class VolumeTest {
  @TempDir Path folder;

  /** Windows cannot delete a file until its mappings have been collected. */
  @AfterEach
  void unmap() throws InterruptedException {
    if (OS.WINDOWS.isCurrentOs()) {
      System.gc();
      Thread.sleep(500);
    }
  }

  private String[] arguments(String... more) {
    return Stream.concat(
            Stream.of("-o", folder + "/out.raw", "--slice", folder + "/out.png"), Stream.of(more))
        .toArray(String[]::new);
  }

  @Test
  void agreesWithPlainJavaAcrossWindowsAndPieces() throws Exception {
    ByteBuffer bytes = ByteBuffer.allocate(2 * 16 * 8 * 200).order(ByteOrder.LITTLE_ENDIAN);
    new Random(1).nextBytes(bytes.array());
    String input = Files.write(folder.resolve("in.raw"), bytes.array()).toString();
    var volume = new Volume();
    volume.windowBytes = 20_000;
    assertThat(
            Printed.by(() -> volume.execute(arguments(input, "--size=16x8x200", "--budget=8k")))
                .success())
        .contains("Driver objects left: 0");
    ByteBuffer found =
        ByteBuffer.wrap(Files.readAllBytes(folder.resolve("out.raw")))
            .order(ByteOrder.LITTLE_ENDIAN);
    for (int i = 0; i < 16 * 8 * 200; i++) {
      int sum = 13;
      for (int n = 0; n < 27; n++) {
        sum +=
            bytes.getChar(
                2
                    * (near(i / 128, n / 9, 200) * 128
                        + near(i / 16 % 8, n / 3 % 3, 8) * 16
                        + near(i % 16, n % 3, 16)));
      }
      assertThat((int) found.getChar(2 * i)).isEqualTo(sum / 27);
    }
    assertThat(ImageIO.read(folder.resolve("out.png").toFile()).getWidth()).isEqualTo(32);
    assertThat(Printed.by(() -> new Volume().execute(arguments(input, "--size=9x9x9"))).refusal())
        .contains("51200 bytes", "1458");
  }

  private static int near(int at, int side, int size) {
    return Math.max(0, Math.min(size - 1, at + side - 1));
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aSignalStopsItAndLeavesNoFile() throws Exception {
    Process process =
        Jvm.of(
                Volume.class,
                (Object[]) arguments("--size=64x64x256", "--budget=256k", "--repeat=100000"))
            .builder()
            .start();
    try (var lines = process.inputReader(UTF_8)) {
      assertThat(lines.readLine()).contains("rounds");
      process.toHandle().destroy();
      assertThat(lines.lines()).contains("Stopped, and wrote nothing", "Driver objects left: 0");
      process.waitFor();
    } finally {
      process.destroyForcibly();
    }
    assertThat(folder).isEmptyDirectory();
  }
}
