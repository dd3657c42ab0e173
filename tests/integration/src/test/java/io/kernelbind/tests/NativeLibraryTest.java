package io.kernelbind.tests;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.kernelbind.Device;
import io.kernelbind.KernelbindException;
import io.kernelbind.testing.Await;
import io.kernelbind.testing.Jvm;
import io.kernelbind.testing.Scale;
import io.kernelbind.testing.Threads;
import io.kernelbind.testing.Witnessed;
import java.io.IOException;
import java.lang.ref.Reference;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** The native library loads from the jar, and says what to do where it cannot. */
@Witnessed
@EnabledOnOs(OS.LINUX)
class NativeLibraryTest {
  /** Not even root can make a file here. */
  private static final String READ_ONLY = "/proc";

  @TempDir Path folder;

  static class Loading {
    public static void main(String[] args) {
      if (Device.all().isEmpty()) {
        throw new AssertionError(Device.skipped());
      }
    }
  }

  @Test
  void theSettingStandsInForAReadOnlyTemporaryFolder() {
    Jvm.of(Loading.class)
        .property("java.io.tmpdir", READ_ONLY)
        .property("kernelbind.tmpdir", folder)
        .succeed();

    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void aNoexecFolderIsNamedWithTheRemedy() throws Exception {
    assumeTrue(withNoexecFolder(new ProcessBuilder("true")).status() == 0, "cannot mount here");

    Jvm.Result result =
        withNoexecFolder(Jvm.of(Loading.class).property("java.io.tmpdir", folder).builder());

    assertThat(result.output()).contains(folder.toString(), "kernelbind.tmpdir", "noexec");
  }

  /** The mount is private to the process, and ends with it. */
  private Jvm.Result withNoexecFolder(ProcessBuilder builder) throws Exception {
    String script = "mount -t tmpfs -o noexec tmpfs \"$0\" && exec \"$@\"";
    List<String> prefix = List.of("env", "unshare", "-rm", "sh", "-c", script, folder.toString());
    builder.command().addAll(0, prefix);
    Process process = builder.redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    return new Jvm.Result(process.waitFor(), output);
  }

  @Test
  void eachFailureNamesItsCauseAndTheNextTryCanSucceed() {
    Jvm.of(Failing.class, folder).succeed();
  }

  static class Failing {
    public static void main(String[] args) throws IOException {
      Path folder = Path.of(args[0]);
      String missing = folder.resolve("missing").toString();
      String junk = Files.writeString(folder.resolve("junk.so"), "no library").toString();
      String howToBuild = "cargo build";

      refused("kernelbind.tmpdir", missing, missing, "kernelbind.tmpdir");
      refused("java.io.tmpdir", READ_ONLY, READ_ONLY, "kernelbind.tmpdir");
      refused("kernelbind.library", missing, missing, "kernelbind.library");
      refused("kernelbind.library", junk, junk, howToBuild);
      refused("kernelbind.library", ofAnotherVersion(folder), "not built from this version");
      refused("os.arch", "sparcv9", "linux-sparcv9", "glibc", howToBuild);
      Loading.main(args);
    }

    /** The jar's own library, as if its protocol had been another. */
    static String ofAnotherVersion(Path folder) throws IOException {
      String arch = System.getProperty("os.arch").replace("amd64", "x86_64");
      try (var in =
          Device.class.getResourceAsStream("native/linux-" + arch + "/libkernelbind.so")) {
        String library = new String(in.readAllBytes(), ISO_8859_1);
        assertThat(library.contains(", protocol ")).isTrue();
        String other = library.replaceAll(", protocol \\p{XDigit}{8}", ", protocol 00000000");
        return Files.writeString(folder.resolve("other.so"), other, ISO_8859_1).toString();
      }
    }

    static void refused(String property, String value, String... words) {
      String before = System.setProperty(property, value);
      assertThatThrownBy(Device::all)
          .isInstanceOf(KernelbindException.class)
          .hasMessageContainingAll(words);
      System.getProperties().compute(property, (name, now) -> before);
    }
  }

  @Test
  void muslIsNamedAndGetsNoLibraryMadeForGlibc() {
    Jvm.of(OnMusl.class, folder).succeed();
  }

  /** A process counts as musl's when it has musl's dynamic linker mapped. */
  static class OnMusl {
    public static void main(String[] args) throws IOException {
      Path linker = Files.writeString(Path.of(args[0], "ld-musl-x86_64.so.1"), "a stand-in");
      try (FileChannel file = FileChannel.open(linker)) {
        MappedByteBuffer mapped = file.map(FileChannel.MapMode.READ_ONLY, 0, 1);
        try {
          assertThatThrownBy(Device::all)
              .isInstanceOf(KernelbindException.class)
              .hasMessageContainingAll("linux-", "with musl", "cargo build");
        } finally {
          Reference.reachabilityFence(mapped);
        }
      }
    }
  }

  @Test
  void jvmsStartTogetherAndOneThatIsKilledLeavesNoFile() throws InterruptedException {
    Threads.run(
        Scale.of(3, 8),
        number -> {
          if (number == 0) {
            killOnceItHasACopy();
          } else {
            Jvm.of(Loading.class).property("java.io.tmpdir", folder).succeed();
          }
        });

    assertThat(folder).isEmptyDirectory();
  }

  static class Staying {
    public static void main(String[] args) throws IOException {
      Loading.main(args);
      System.in.read();
    }
  }

  private void killOnceItHasACopy() throws IOException {
    Process victim = Jvm.of(Staying.class).property("java.io.tmpdir", folder).builder().start();
    try {
      Await.until("the victim has mapped its copy", () -> mapsFromFolder(victim));
    } finally {
      victim.destroyForcibly().onExit().join();
    }
    assertThat(victim.exitValue()).isEqualTo(128 + 9);
  }

  private boolean mapsFromFolder(Process process) {
    try (Stream<String> maps = Files.lines(Path.of("/proc/" + process.pid() + "/maps"))) {
      return maps.anyMatch(line -> line.contains(folder.toString()));
    } catch (IOException e) {
      throw new AssertionError("The victim ended by itself", e);
    }
  }
}
