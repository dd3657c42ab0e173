package io.kernelbind.tests;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.DeviceException;
import io.kernelbind.HostArray;
import io.kernelbind.testing.Await;
import io.kernelbind.testing.FullOnly;
import io.kernelbind.testing.InProcess;
import io.kernelbind.testing.Jvm;
import io.kernelbind.testing.Witness;
import io.kernelbind.tests.IsolationTest.Risky;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.Pipe;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** A helper lives with a service's descriptors, signals, limits and launcher. */
@EnabledOnOs(OS.LINUX)
@InProcess("it isolates devices itself")
class HelperNeighbourTest extends WithHelpers {
  private static void run(ProcessBuilder builder) throws IOException, InterruptedException {
    Process process = builder.redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
  }

  private static void signalHelper(String name) throws IOException, InterruptedException {
    assertThat(helpers()).hasSize(1);
    run(new ProcessBuilder("sh", "-c", "kill -" + name + " " + helpers().get(0).pid()));
  }

  private static long sharedBytes() {
    return sharedRanges().stream().mapToLong(ends -> ends[1] - ends[0]).sum();
  }

  private static void checkLarge(Risky risky, int length) {
    int[] x = new int[length];
    Arrays.fill(x, 21);
    risky.twice(x);
    assertThat(Arrays.stream(x).allMatch(value -> value == 42)).isTrue();
  }

  @Test
  void whatJavaClosesIsClosed() throws IOException {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    Pipe pipe = Pipe.open();
    try (Pipe.SourceChannel source = pipe.source()) {
      int port;
      try (var server = new ServerSocket(0, 5, loopback);
          Pipe.SinkChannel unused = pipe.sink()) {
        port = server.getLocalPort();
        scope.bind(Risky.class).check();
      }
      source.configureBlocking(false);
      assertThat(source.read(ByteBuffer.allocate(1))).isEqualTo(-1);
      new ServerSocket(port, 5, loopback).close();
    }
  }

  @Test
  void aSignalToTheWholeServiceLosesNothing() throws Exception {
    Risky risky = scope.bind(Risky.class);
    DeviceArray<int[]> array = scope.upload(new int[] {1});
    for (String name : List.of("TERM", "INT", "HUP", "QUIT", "USR1", "USR2", "PIPE", "XFSZ")) {
      signalHelper(name);
      risky.twice(array);
    }
    assertThat(array.read()).containsExactly(256);
  }

  @Test
  void aFrozenHelperIsEndedAtTheLimit() throws Exception {
    assumeCpu();
    Device.best().bind(Risky.class).close();
    Device brief = Device.best().isolated(Duration.ofSeconds(2));
    try (Risky risky = brief.bind(Risky.class)) {
      signalHelper("STOP");
      assertLost(risky::check, "frozen for more than its limit of 2s");
      brief.upload(new int[1]).dispose();
    } finally {
      brief.trim();
    }
  }

  @Test
  @FullOnly
  void aDriverThatHangsIsEndedAtItsStartAndAfterIt() {
    for (String[] hang :
        new String[][] {{"clGetDeviceInfo", "not ready after"}, {"clCreateBuffer", "stuck"}}) {
      Jvm.of(Hanging.class, hang[1])
          .witness("hang=" + hang[0])
          .property("kernelbind.isolate", true)
          .property("kernelbind.timeout", 5)
          .succeed();
    }
  }

  static class Hanging {
    public static void main(String[] args) {
      assertLost(() -> Device.best().upload(new int[1]), args[0]);
    }
  }

  @Test
  void onlyWhatIsUsedIsMapped() {
    Jvm.of(Mapping.class).withoutWitness().succeed();
  }

  static class Mapping {
    public static void main(String[] args) {
      Device device = Device.best().isolated();
      Risky risky = device.bind(Risky.class);
      risky.check();
      assertThat(sharedBytes()).isBetween(1L, 8L << 20);
      try (HostArray<int[]> large = device.allocateHost(int[].class, 16 << 20)) {
        risky.twice(large);
        assertThat(sharedBytes()).isBetween(64L << 20, 96L << 20);
      }
      checkLarge(risky, 8 << 20);
      Await.collectingUntil(
          "the large arrays' memory is unmapped",
          () -> {
            device.trim();
            return sharedBytes() < 32 << 20;
          });
    }
  }

  @Test
  void limitsOnAddressesAndFilesLeaveRoomForWhatFits() throws Exception {
    assumeCpu();
    ProcessBuilder jvm =
        Jvm.of(Limited.class).withoutWitness().environment("MALLOC_ARENA_MAX", 2).builder();
    String script = "ulimit -v $((16 << 20)) -f $((32 << 10)) && exec \"$@\"";
    jvm.command().addAll(0, List.of("bash", "-c", script, "bash"));
    run(jvm);
  }

  static class Limited {
    public static void main(String[] args) throws IOException {
      System.setProperty("kernelbind.isolate", "true");
      Risky risky = Device.best().bind(Risky.class);
      int[] x = new int[12 << 20];
      Arrays.fill(x, 21);
      // A file that is mapped again and again uses up this process's addresses, and no memory.
      List<ByteBuffer> filling = new ArrayList<>();
      Path file = Files.write(Files.createTempFile("filling", ""), new byte[16 << 20]);
      try (FileChannel channel = FileChannel.open(file)) {
        while (addressesInUse() < (16L << 30) - (40 << 20)) {
          filling.add(channel.map(FileChannel.MapMode.READ_ONLY, 0, 16 << 20));
        }
      } finally {
        Files.delete(file);
      }
      assertThatThrownBy(() -> risky.twice(x))
          .isInstanceOf(DeviceException.class)
          .hasMessageContaining("ulimit -v");
      assertThat(x[0]).isEqualTo(21);
      assertThat(filling.isEmpty()).isFalse();
      filling.clear();
      Await.collectingUntil("the file is unmapped", () -> addressesInUse() < 15L << 30);
      checkLarge(risky, x.length);
    }

    static long addressesInUse() {
      try {
        String status = Files.readString(Path.of("/proc/self/status"));
        return Long.parseLong(status.replaceFirst("(?s).*VmSize:\\s*(\\d+).*", "$1")) << 10;
      } catch (IOException e) {
        throw new AssertionError(e);
      }
    }
  }

  @Test
  void theHelperIsNotTheApplicationsProgram() throws Exception {
    String loader = "/lib64/ld-linux-x86-64.so.2";
    assumeTrue(Files.exists(Path.of(loader)));
    ProcessBuilder jvm = Jvm.of(Once.class).withoutWitness().builder();
    // Started again with no arguments, this program would only print its usage.
    jvm.command().add(0, loader);
    Path home = Path.of(System.getProperty("java.home"));
    String path =
        home.resolve("lib")
            + ":"
            + System.getenv().getOrDefault("LD_LIBRARY_PATH", home.toString());
    jvm.command().addAll(1, List.of("--library-path", path));
    run(jvm);
  }

  static class Once {
    public static void main(String[] args) {
      Device.best().isolated().bind(Risky.class).check();
    }
  }

  @Test
  void helpersWorkBeforeAndAfterRootIsGivenUpAndCannotBeDumped(@TempDir Path cache)
      throws IOException {
    assumeTrue(Witness.isPresent() && "root".equals(System.getProperty("user.name")));
    // Other drivers may lie where only root can read them.
    assumeTrue(Device.best().driverVersion().startsWith("3."));
    Files.setPosixFilePermissions(cache, PosixFilePermissions.fromString("rwxrwxrwx"));
    Jvm.of(Dropping.class)
        .environment("OPENCL_LAYERS", null)
        .environment("POCL_CACHE_DIR", cache)
        .environment("POCL_KERNEL_CACHE", 0)
        .property("kernelbind.isolate", true)
        .succeed();
  }

  static class Dropping {
    public static void main(String[] args) throws IOException {
      Risky early = Device.best().bind(Risky.class);
      // The class path may be root's alone, so all that follows is done once beforehand.
      checkLarge(early, 1 << 16);
      assertThat(ownerOf(helpers().get(0))).isEqualTo(0);
      Device later = Device.best().isolated();
      Witness.set("user=65534");
      checkLarge(early, 4 << 20);
      checkLarge(later.bind(Risky.class), 4 << 20);
      assertThat(helpers().size()).isEqualTo(2);
      // The system gives root the files of a process that it will not dump.
      for (ProcessHandle helper : helpers()) {
        assertThat(ownerOf(helper)).isEqualTo(0);
      }
    }

    static int ownerOf(ProcessHandle process) throws IOException {
      return (int) Files.getAttribute(Path.of("/proc/" + process.pid() + "/status"), "unix:uid");
    }
  }
}
