package io.kernelbind.tuner;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.Over;
import io.kernelbind.Program;
import io.kernelbind.Source;
import io.kernelbind.testing.Witnessed;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What is taken from a tuning file, and what becomes of the file. */
@Witnessed
class StoredChoiceTest {
  @Source(
      """
      kernel void put(global int* x, int fast, int slow) { x[get_global_id(0)] = FAST ? fast : slow; }
      kernel void clear(global int* x) { x[get_global_id(0)] = 0; }
      """)
  interface Pair extends Binding {
    void put(@Over int[] x, int fast, int slow);

    void clear(@Over int[] x);
  }

  private final Device device = Device.best();
  private final int[] x = new int[64];
  private Path file;

  @BeforeEach
  void nameTheFile(@TempDir Path folder) {
    file = folder.resolve("tuning.txt");
  }

  @Test
  void eachKernelToleranceAndLimitHasALineOfItsOwn() throws IOException {
    for (boolean searches : new boolean[] {true, false}) {
      assertThat(
              List.of(
                  put(tuner(), 7, 7),
                  tuner().tune((pair, choice) -> pair.clear(x)),
                  put(tuner().tolerance(0.1), 7, 7),
                  put(tuner().limit(1), 7, 7)))
          .allMatch(tuning -> tuning.trials().isEmpty() != searches);
    }
    assertThat(Files.readAllLines(file)).hasSize(5).noneMatch(line -> line.startsWith("#"));
  }

  @Test
  void aStoredChoiceThatIsWrongForThisTrialIsNotTaken() {
    assertThat(put(seven(), 7, -1).best()).hasToString("FAST=1");
    assertThat(put(seven(), -1, 7).best()).hasToString("FAST=0");
    assertThat(put(seven(), 7, -1).best()).hasToString("FAST=1");
    assertThat(put(tuner(), -1, 7).best()).as("with no reference").hasToString("FAST=0");
    assertThat(x).containsOnly(0);
  }

  /** Version 0.2.0 wrote the file. Only the device in it, and so the key, is made this one's. */
  @Test
  void aFileOfTheFirstReleaseOpensWhole() throws IOException {
    String written;
    try (InputStream in = getClass().getResourceAsStream("tuning-0.2.0.txt")) {
      written = new String(in.readAllBytes(), UTF_8);
    }
    String[] fields = written.lines().skip(1).findFirst().orElseThrow().split("\t", -1);
    assertThat(keyOn(fields[4], fields[5])).isEqualTo(fields[0]);
    String here = written.replace(fields[0], keyOn(device.name(), device.driverVersion()));
    Files.writeString(file, here);

    assertThat(put(seven(), 7, 7)).hasToString("FAST=1, as tuned before");
    assertThat(file).hasContent(here);
    assertThat(put(seven(), -1, 7).best()).hasToString("FAST=0");
    assertThat(put(seven(), -1, 7)).hasToString("FAST=0, as tuned before");
    assertThat(file).content(UTF_8).startsWith(here);
  }

  @Test
  void anyOtherFileIsRefusedAndLeftAsItIs() throws IOException {
    byte[] binary = new byte[3000];
    new Random(1).nextBytes(binary);
    for (byte[] content :
        List.of(
            binary,
            "# My notes\n".getBytes(UTF_8),
            "\nname,price\n".getBytes(UTF_8),
            "kernelbind-tuning 1\n".getBytes(UTF_16),
            "kernelbind-tuning 10\n".getBytes(UTF_8),
            "\uFEFFkernelbind-tuning 2\r\nabc\r\n".getBytes(UTF_8))) {
      Files.write(file, content);
      assertThatThrownBy(() -> put(tuner(), 7, 7))
          .isInstanceOf(IllegalArgumentException.class)
          .hasMessageContainingAll(file.toString(), "kernelbind-tuning 1");
      assertThat(file).hasBinaryContent(content);
    }
    assertThatThrownBy(() -> put(tuner().keepIn(file.getParent()), 7, 7))
        .hasMessageContaining("is not a file");
  }

  @Test
  void aFileThatAppearsDuringTheSearchIsLeftAsItIs() {
    Tuning tuning =
        tuner()
            .tune(
                (pair, choice) -> {
                  pair.clear(x);
                  try {
                    Files.writeString(file, "mine");
                  } catch (IOException e) {
                    throw new UncheckedIOException(e);
                  }
                });
    assertThat(tuning.trials()).hasSize(2);
    assertThat(file).hasContent("mine");
  }

  @Test
  void whatAnEditorDidToATuningFileIsKept() throws IOException {
    put(tuner(), 7, 7);
    String edited =
        "\u00EF\u00BB\u00BF"
            + Files.readString(file, ISO_8859_1).replace("\n", "\r\n")
            + "# f\u00FCr $1";
    Files.writeString(file, edited, ISO_8859_1);
    assertThat(put(tuner(), 7, 7).trials()).isEmpty();
    put(tuner().problemSize(2), 7, 7);
    assertThat(put(tuner().problemSize(2), 7, 7).trials()).isEmpty();
    assertThat(file).content(ISO_8859_1).startsWith(edited + "\n").hasLineCount(4);
  }

  private String keyOn(String name, String driver) {
    String source = Program.of(Pair.class).define("FAST", 0).fingerprint(device);
    return ResultFile.key(
        Stream.of(Pair.class.getName(), "int[64]", name, driver, source, "FAST=0", "FAST=1"));
  }

  private Tuner<Pair> tuner() {
    return Tuner.of(device, Pair.class).define("FAST", 0, 1).arrays(x).keepIn(file);
  }

  private Tuner<Pair> seven() {
    return tuner().reference(() -> Arrays.fill(x, 7));
  }

  private Tuning put(Tuner<Pair> tuner, int fast, int slow) {
    return tuner.tune((pair, choice) -> pair.put(x, fast, slow));
  }
}
