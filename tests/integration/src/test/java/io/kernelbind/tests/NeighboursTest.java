package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.Program;
import io.kernelbind.testing.Drivers;
import io.kernelbind.testing.InProcess;
import io.kernelbind.testing.Jvm;
import io.kernelbind.testing.Witness;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Kernelbind shares its process with other libraries and tools, and leaves them their due. */
@EnabledOnOs(OS.LINUX)
@InProcess("it is about sharing a process with a driver")
class NeighboursTest {
  @Test
  void aCallIntoAModuleDoesNotWaitForAThreadThatReadsStandardInput(@TempDir Path folder)
      throws IOException, InterruptedException {
    Path module = folder.resolve("seven.kbm");
    Program.of(Programs.answering("7")).writeModule(module, List.of(Device.best()), false);
    // It is killed, since a recent glibc's own exit waits for such a thread.
    Process jvm = Jvm.of(BesideGetchar.class, module).witness("").builder().start();
    try {
      assertThat(
              CompletableFuture.supplyAsync(
                  () -> jvm.inputReader(StandardCharsets.UTF_8).lines().findFirst()))
          .succeedsWithin(Duration.ofSeconds(60))
          .isEqualTo(Optional.of("7"));
    } finally {
      jvm.destroyForcibly().waitFor();
    }
  }

  static class BesideGetchar {
    public static void main(String[] args) {
      Witness.set("hold_stdin");
      System.out.println(Programs.answer(Program.module(Path.of(args[0]))));
    }
  }

  @Test
  void otherExitHandlersRunThoughCallsAreUnderWay() {
    assertThat(Jvm.of(Exiting.class).witness("").succeed()).isEqualTo("goodbye\n");
  }

  static class Exiting {
    public static void main(String[] args) throws InterruptedException {
      Witness.set("at_exit=goodbye");
      var calling = new CountDownLatch(2);
      Everyday kernels = Everyday.bind();
      for (int thread = 0; thread < 2; thread++) {
        Meanwhile.startDaemon(
            () -> {
              while (true) {
                kernels.spin(Everyday.ONE, new long[] {5_000_000, 0});
                calling.countDown();
              }
            });
      }
      calling.await();
      System.exit(0);
    }
  }

  @Test
  void onlyAKernelThatOutlastsTheExitCostsThemAndNotEvenThatWithoutTheGuard() {
    assumeTrue(Device.best().kind() == Device.Kind.CPU, "a GPU must not be given such a kernel");
    assertThat(Jvm.of(Endless.class).witness("").run()).isEqualTo(new Jvm.Result(3, ""));
    assumeTrue(Drivers.isPocl(Device.best()), "Intel's driver then never exits");
    Jvm unguarded = Jvm.of(Endless.class).witness("").property("kernelbind.exitguard", false);
    assertThat(unguarded.run().output()).contains("goodbye");
  }

  static class Endless {
    public static void main(String[] args) {
      Everyday kernels = Everyday.bind();
      kernels.spin(Everyday.ONE, new long[2]);
      Witness.set("reset;at_exit=goodbye");
      Meanwhile.startDaemon(() -> kernels.spin(Everyday.ONE, new long[] {Long.MAX_VALUE, 0}));
      io.kernelbind.testing.Await.until(
          "the launch", () -> Witness.count("calls.clEnqueueNDRangeKernel") > 0);
      // With no guard, a driver's own destructor may wait for the kernel after the handler has run.
      System.exit(3);
    }
  }

  @Test
  void withoutOurSignalGuardTheJdksOwnServes() {
    Path chaining = Path.of(System.getProperty("java.home"), "lib", "libjsig.so");
    Jvm jvm = Jvm.of(Chained.class).uncheckedJni().environment("LD_PRELOAD", chaining);
    assertThat(jvm.property("kernelbind.signals", false).succeed()).isEqualTo("9");
  }

  static class Chained {
    public static void main(String[] args) {
      try (Everyday kernels = Everyday.bind()) {
        System.out.print(kernels.squareOf(3));
        SignalsTest.divideInJava();
      }
    }
  }

  @Test
  void arraysWithinTheHeapsLimitCauseNoCollection() {
    assumeTrue(Device.best().globalMemory() >= 1L << 30);
    assertThat(Jvm.of(Holding.class, true).flags("-Xmx512m").succeed()).isEqualTo("0");
  }

  @Test
  void nearTheDevicesLimitOneIsAskedForUnlessThatIsTurnedOff() {
    String small = "global_memory=" + (512 << 20);
    assertThat(Jvm.of(Holding.class, true).flags("-Xmx512m").witness(small).succeed())
        .isEqualTo("1");
    assertThat(Jvm.of(Holding.class, false).witness(small).succeed()).isEqualTo("0");
  }

  static class Holding {
    public static void main(String[] args) {
      System.setProperty("kernelbind.gc", args[0]);
      List<DeviceArray<byte[]>> arrays = new ArrayList<>();
      Device device = Device.best();
      System.gc();
      long before = collections();
      for (int array = 0; array < 5; array++) {
        arrays.add(device.allocate(byte[].class, 80 << 20));
      }
      System.out.print(Long.signum(collections() - before));
      arrays.forEach(DeviceArray::dispose);
    }

    static long collections() {
      return ManagementFactory.getGarbageCollectorMXBeans().stream()
          .mapToLong(bean -> bean.getCollectionCount())
          .sum();
    }
  }

  @Test
  void oclgrindMayStartTheJvm(@TempDir Path folder) throws Exception {
    assumeTrue(
        Stream.of(System.getenv("PATH").split(File.pathSeparator))
            .anyMatch(path -> new File(path, "oclgrind").canExecute()),
        "needs Oclgrind");
    assertThat(run(folder, "oclgrind")).isEqualTo("9");
  }

  @Test
  void theWorkingFolderMayHaveANameThatTheLocaleCannotSpell(@TempDir Path folder) throws Exception {
    String enter =
        "d=$(printf 'donn\\303\\251es'); mkdir $d; (cd $d && \"$@\"); s=$?; rmdir $d; exit $s";
    assertThat(run(folder, "env", "LC_ALL=POSIX", "sh", "-c", enter, "sh")).isEqualTo("9");
  }

  /** Runs a call in a JVM that the given command starts. */
  private static String run(Path folder, String... launcher) throws Exception {
    ProcessBuilder builder = Jvm.of(Chained.class).uncheckedJni().withoutWitness().builder();
    builder.command().addAll(0, List.of(launcher));
    Path log = folder.resolve("log");
    int status = builder.directory(folder.toFile()).redirectOutput(log.toFile()).start().waitFor();
    assertThat(status).as(Files.readString(log)).isZero();
    return Files.readString(log);
  }
}
