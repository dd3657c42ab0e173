package io.kernelbind.tests;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.DeviceException;
import io.kernelbind.Each;
import io.kernelbind.HostArray;
import io.kernelbind.KernelbindMXBean;
import io.kernelbind.Kernels;
import io.kernelbind.Name;
import io.kernelbind.Over;
import io.kernelbind.Program;
import io.kernelbind.Range;
import io.kernelbind.Scope;
import io.kernelbind.Source;
import io.kernelbind.Whole;
import io.kernelbind.testing.Await;
import io.kernelbind.testing.Drivers;
import io.kernelbind.testing.InProcess;
import io.kernelbind.testing.Jvm;
import io.kernelbind.testing.Scale;
import io.kernelbind.testing.Threads;
import io.kernelbind.testing.Witness;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.management.JMX;
import javax.management.ObjectName;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** On an isolated device, a bad kernel or a dead driver costs one exception. */
@EnabledOnOs({OS.LINUX, OS.WINDOWS})
@InProcess("it isolates devices itself")
class IsolationTest extends WithHelpers {
  @Source(
      """
      kernel void twice(global int* x) { x[get_global_id(0)] *= 2; }
      kernel void wild(global int* x, long far) { x[0] = 1; x[far] = 1; }
      kernel void endless(global volatile int* x) { x[1] = 1; while (x[0]) {} }
      kernel void deep(global int* x, int n) {
        #ifdef POCL_DEVICE_ADDRESS_BITS
        volatile int huge[400 << 20];
        for (int i = (400 << 20) - 1; i >= 0; i -= 1024) huge[i] = n;
        x[0] = huge[n];
      #endif
      }
      kernel void count(global long* x) { ulong a = 1; for (long i = 0; i < x[0]; i++) a = a * a + 3; if (a == 2) x[0] = 0; }
      """)
  interface Risky extends Binding {
    void twice(@Over Object x);

    @Name("twice")
    CompletableFuture<Void> twiceLater(@Over int[] x);

    void wild(Range range, int[] x, long far);

    void endless(Range range, int[] x);

    void deep(Range range, int[] x, int n);

    void count(Range range, long[] x);

    default void check() {
      int[] x = {21};
      twice(x);
      assertThat(x).containsExactly(42);
    }
  }

  static final Range ONE = Range.of(1);

  @Test
  void theManualsExample() {
    Device safe = Device.best().isolated(Duration.ofSeconds(30)); // or isolated(), with no limit
    try (Risky risky = safe.bind(Risky.class)) {
      int[] x = {21};
      try {
        risky.wild(Range.of(1), x, 1L << 45);
      } catch (DeviceException lost) {
        risky.twice(x); // in a new helper, on the array as it was
      }
      assertThat(x).containsExactly(42);
    } finally {
      safe.trim();
    }
  }

  @Test
  void aWildWriteCostsOneCallAndTheArraysOnTheDevice(@TempDir Path folder) throws Exception {
    Device other = Device.best().isolated();
    var bean =
        JMX.newMXBeanProxy(
            ManagementFactory.getPlatformMBeanServer(),
            new ObjectName("io.kernelbind:type=Kernelbind"),
            KernelbindMXBean.class);
    try (var recording = new Recording();
        Scope apart = other.scope()) {
      recording.start();
      Risky risky = scope.bind(Risky.class);
      Risky neighbour = apart.bind(Risky.class);
      DeviceArray<int[]> safe = apart.upload(new int[] {4});
      HostArray<int[]> host = scope.allocateHost(int[].class, 1);
      ByteBuffer view = host.bytes().putInt(0, 5);
      Await.until(
          "the bean is there",
          () ->
              !ManagementFactory.getPlatformMBeanServer().queryNames(null, null).stream()
                  .noneMatch(it -> it.getDomain().equals("io.kernelbind")));
      long restarts = bean.getRestarts();
      int[] x = {7};
      assertLost(
          () -> risky.wild(ONE, x, 1L << 45),
          "Risky.wild",
          "helper process has ended",
          "while it ran wild");
      assertThat(x).containsExactly(7);
      risky.check();
      assertLost(host::read, "device arrays are lost");
      assertThat(view.getInt(0)).isEqualTo(5);
      neighbour.twice(safe);
      assertThat(safe.read()).containsExactly(8);
      assertThat(bean.getRestarts()).isEqualTo(restarts + 1);
      recording.dump(folder.resolve("all.jfr"));
      assertThat(RecordingFile.readAllEvents(folder.resolve("all.jfr")))
          .anyMatch(
              event ->
                  event.getEventType().getName().equals("io.kernelbind.Restart")
                      && event.getString("cause").contains("wild"));
    } finally {
      other.trim();
    }
  }

  @Source("kernel void mix(global int* x, long far) { x[far] = 1; }")
  interface Named extends Binding {
    void mix(Range range, int[] x, long far);

    @Each("(far, table) -> table[far]")
    int[] lookUp(long[] far, @Whole int[] table);
  }

  @Test
  void aFaultNamesWhatRanAsTheUserWroteIt() {
    Named named = scope.bind(Named.class);

    assertThatThrownBy(() -> named.mix(ONE, new int[1], 1L << 44))
        .hasMessageContaining("while it ran mix");
    assertThatThrownBy(() -> named.lookUp(new long[] {1L << 44}, new int[1]))
        .hasMessageContaining("while it ran an expression");
  }

  @Test
  void aStackOverflowAndACompilersCrashAreSurvived() {
    assumeTrue(Drivers.isPocl(device));
    Risky risky = scope.bind(Risky.class);
    assertLost(() -> risky.deep(ONE, new int[1], 0), "deep");
    risky.check();
    assertLost(() -> device.load(Program.of("#pragma clang __debug crash")), "Building a program");
    risky.check();
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aScribbleOverTheLanesIsSurvived() {
    assumeCpu();
    Jvm.of(Scribbling.class).withoutWitness().succeed();
  }

  static class Scribbling {
    public static void main(String[] args) throws IOException {
      Device device = Device.best().isolated();
      Risky risky = device.bind(Risky.class);
      // Until there is an array, the lanes are all that is shared. The array then keeps them
      // mapped.
      long lanes = sharedRanges().get(0)[0];
      try (DeviceArray<int[]> unused = device.allocate(int[].class, 1);
          var memory = new RandomAccessFile("/proc/self/mem", "rw")) {
        var call =
            CompletableFuture.runAsync(
                () -> assertLost(() -> risky.endless(ONE, new int[] {1, 0}), "overwritten"));
        while (!Await.within(Duration.ofMillis(50), call::isDone)) {
          memory.seek(lanes);
          memory.writeInt(0x55555555);
        }
        call.join();
      }
      risky.check();
    }
  }

  @Test
  void theLimitCountsRunningAndNotWaiting() {
    assumeCpu();
    // The limit holds for the compiler too, so the helper must find its work in the cache.
    Risky patient = scope.bind(Risky.class);
    patient.count(ONE, new long[1]);
    patient.endless(ONE, new int[2]);
    patient.check();
    Device brief = Device.best().isolated(Duration.ofSeconds(2));
    try (Risky risky = brief.bind(Risky.class)) {
      // Each takes a few milliseconds, and the last waits for longer than the limit.
      long[] turns = {4 << 20};
      brief.batch(() -> IntStream.range(0, 700).forEach(i -> risky.count(ONE, turns)));
      int[] x = {1, 0};
      try (Scope unused = brief.scope(1 << 20)) {
        assertLost(() -> risky.endless(ONE, x), "limit of 2s", "endless");
        assertLost(risky::check, "close the scope");
      }
      assertThat(x).containsExactly(1, 0);
      Thread.currentThread().interrupt();
      risky.check();
      assertThat(Thread.interrupted()).isTrue();
    } finally {
      brief.trim();
    }
  }

  @Test
  void aHelperThatHasGrownIsReplacedOnceNothingWouldBeLost() {
    Risky risky = scope.bind(Risky.class);
    risky.check();
    List<ProcessHandle> first = helpers();
    try (DeviceArray<int[]> held = device.upload(new int[] {3})) {
      buildEnoughToGrow();
      assertThat(held.read()).containsExactly(3);
    }
    risky.check();
    Await.until("the old helper has ended", () -> first.stream().noneMatch(helpers()::contains));
    assertThat(helpers()).hasSize(1);
  }

  @Test
  void globalVariablesKeepTheirHelperAndAreNeverResetInSilence() {
    assumeTrue(Drivers.isPocl(device));
    Program counter =
        Program.of("global int count = 0; kernel void next(global int* x) { x[0] = ++count; }")
            .option(device.driverVersion().startsWith("3.") ? "-cl-std=CL2.0" : "-cl-std=CL3.0");
    Risky risky = scope.bind(Risky.class);
    int[] x = {0};
    try (Kernels kernels = device.load(counter)) {
      kernels.kernel("next").call(ONE, x);
      List<ProcessHandle> first = helpers();
      buildEnoughToGrow();
      risky.check();
      assertThat(helpers()).isEqualTo(first);
      assertLost(() -> risky.wild(ONE, x, 1L << 45), "wild");
      assertLost(() -> kernels.kernel("next").call(ONE, x), "global variables", "bind again");
      risky.check();
    }
    try (Kernels again = device.load(counter)) {
      again.kernel("next").call(ONE, x);
      assertThat(x).containsExactly(1);
    }
  }

  private void buildEnoughToGrow() {
    for (int i = 0; i < 64; i++) {
      device.load(Program.of("kernel void k() {} // " + i)).dispose();
    }
  }

  @Test
  void aHelperKilledAtAnyMomentLeavesEachCallRightOrFailed() {
    assumeTrue(OS.LINUX.isCurrentOs());
    Jvm.of(Killing.class).withoutWitness().succeed();
  }

  static class Killing {
    public static void main(String[] args) throws Exception {
      Device device = Device.best().isolated(Duration.ofSeconds(60));
      try (Risky risky = device.bind(Risky.class)) {
        work(device, risky, new Random(0), 3);
      }
      device.trim();
      long files = descriptors();
      var done = new AtomicBoolean();
      var right = new AtomicInteger();
      try (Risky risky = device.bind(Risky.class)) {
        Threads.run(
            9,
            number -> {
              var random = new Random(number);
              for (int kills = 0; number == 8 && kills < Scale.of(8, 1000); kills++) {
                int before = right.get();
                // Most helpers get to work first, and some are killed as they start.
                Await.until(
                    "a helper runs",
                    () -> !helpers().isEmpty() && (before % 5 == 4 || right.get() > before));
                Thread.sleep(random.nextInt(60));
                helpers().forEach(ProcessHandle::destroyForcibly);
                Await.until("a call is right again", () -> before % 5 != 4 || right.get() > before);
              }
              done.compareAndSet(false, number == 8);
              while (!done.get()) {
                try {
                  work(device, risky, random, random.nextInt(5));
                  right.incrementAndGet();
                } catch (DeviceException | CompletionException e) {
                  assertThat(
                          ((DeviceException) (e instanceof DeviceException ? e : e.getCause()))
                              .isDeviceLost())
                      .as("%s", e)
                      .isTrue();
                  Thread.sleep(1);
                }
              }
            });
      }
      device.trim();
      Await.collectingUntil(
          "no process, descriptor or mapping is left",
          () -> helpers().isEmpty() && descriptors() <= files && sharedRanges().isEmpty());
    }

    static long descriptors() {
      try (Stream<Path> files = Files.list(Path.of("/proc/self/fd"))) {
        return files.count();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    static void work(Device device, Risky risky, Random random, int kind) {
      int[] before = random.ints(random.nextBoolean() ? 1024 : 1 << 17).toArray();
      int[] x = before.clone();
      try {
        switch (kind) {
          case 0 -> risky.twice(x);
          case 1 -> risky.twiceLater(x).join();
          case 2 -> device.batch(() -> risky.twice(x));
          default -> {
            try (DeviceArray<int[]> array =
                kind == 3
                    ? device.allocateHost(int[].class, x.length)
                    : device.allocate(int[].class, x.length)) {
              array.write(x);
              risky.twice(array);
              array.read(x);
              if (array instanceof HostArray<?> host) {
                assertThat(host.bytes().getInt(0)).isEqualTo(x[0]);
              }
            }
          }
        }
      } catch (RuntimeException e) {
        assertThat(x).isEqualTo(before);
        throw e;
      }
      assertThat(x).isEqualTo(IntStream.of(before).map(v -> 2 * v).toArray());
    }
  }

  @Test
  void aKilledJvmTakesItsBusyHelperWithItAndNeverLoadedADriver() throws Exception {
    assumeCpu();
    Process jvm =
        Jvm.of(Stuck.class).withoutWitness().property("kernelbind.isolate", true).builder().start();
    try {
      assertThat(jvm.inputReader(UTF_8).readLine()).isEqualTo("ready");
      List<ProcessHandle> helpers =
          jvm.children()
              .filter(child -> !child.info().command().orElse("").endsWith("conhost.exe"))
              .toList();
      assertThat(helpers).hasSize(1);
      if (OS.LINUX.isCurrentOs()) {
        assertThat(Files.readString(Path.of("/proc/" + jvm.pid() + "/maps")))
            .doesNotContain("libOpenCL");
        // A terminal sends Ctrl-C to a process group, and the helper has its own.
        assertThat(stat(helpers.get(0))[2]).isEqualTo("" + helpers.get(0).pid());
      }
      jvm.destroyForcibly();
      Await.until(
          "the helper has ended",
          () -> !helpers.get(0).isAlive() || stat(helpers.get(0))[0].equals("Z"));
    } finally {
      jvm.destroyForcibly().waitFor();
    }
  }

  /** From the state on. */
  private static String[] stat(ProcessHandle process) {
    try {
      return Files.readString(Path.of("/proc/" + process.pid() + "/stat"))
          .replaceFirst(".*\\) ", "")
          .split(" ", -1);
    } catch (IOException e) {
      return new String[] {""};
    }
  }

  static class Stuck {
    public static void main(String[] args) {
      Risky risky = Device.best().bind(Risky.class);
      risky.check();
      CompletableFuture.delayedExecutor(300, TimeUnit.MILLISECONDS)
          .execute(() -> System.out.println("ready"));
      risky.endless(ONE, new int[] {1, 0});
    }
  }

  @Test
  void aHelperThatCannotStartSaysWhyAndIsNotStartedInATightLoop() {
    assumeTrue(Witness.isPresent());
    String output = Jvm.of(Unstartable.class).witness("nonsense").succeed();
    assertThat(output.lines().filter(line -> line.startsWith("The variable WITNESS is wrong")))
        .hasSizeBetween(1, 12);
  }

  static class Unstartable {
    public static void main(String[] args) {
      System.setProperty("kernelbind.isolate", "true");
      for (int i = 0; i < 100; i++) {
        assertLost(Device::best, "cannot start", "does not understand `nonsense`");
      }
    }
  }

  @Test
  void whatCannotWorkIsRefusedByName() {
    assertThatIllegalStateException()
        .isThrownBy(device::borrow)
        .withMessageContainingAll("borrow", "isolated");
    WithSums.assertRefused(() -> device.isolated(Duration.ZERO), "positive");
    try (DeviceArray<int[]> outside = Device.best().upload(new int[1])) {
      WithSums.assertRefused(() -> scope.bind(Risky.class).twice(outside), "(isolated)");
    }
  }
}
