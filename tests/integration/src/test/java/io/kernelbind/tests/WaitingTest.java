package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.Handles;
import io.kernelbind.Name;
import io.kernelbind.Program;
import io.kernelbind.Range;
import io.kernelbind.Scope;
import io.kernelbind.testing.Await;
import io.kernelbind.testing.Drivers;
import io.kernelbind.testing.InProcess;
import io.kernelbind.testing.Jdk;
import io.kernelbind.testing.Jvm;
import io.kernelbind.testing.Threads;
import io.kernelbind.testing.Witness;
import io.kernelbind.testing.Witnessed;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Those who wait for one thing use up nothing that others need. */
@Witnessed
class WaitingTest {
  interface Spinner extends Binding {
    CompletableFuture<Void> spin(Range range, DeviceArray<long[]> data);

    @Name("spin")
    void spinNow(Range range, DeviceArray<long[]> data);

    static Spinner bind() {
      return Device.best().bind(Spinner.class, Program.of(Everyday.class));
    }
  }

  @Test
  void everyOpenBatchHasAQueueOfItsOwn() throws InterruptedException {
    assumeTrue(Witness.isPresent());
    var allOpen = new Phaser(20);
    try (Everyday kernels = Everyday.bind()) {
      Threads.run(
          20,
          number ->
              Device.best()
                  .batch(
                      () -> {
                        kernels.square(Everyday.ONE, new int[1]);
                        allOpen.arriveAndAwaitAdvance();
                        long queues = Witness.count("held.queue");
                        allOpen.arriveAndAwaitAdvance();
                        assertThat(queues).isGreaterThanOrEqualTo(20);
                      }));
    }
  }

  @Test
  void virtualThreadsThatWaitForOneKernelHoldUpNoOthers() {
    assumeTrue(Jdk.newest().version() >= 21, "needs virtual threads");
    assumeTrue(Drivers.isPocl(Device.best()), "needs a driver with threads to spare");
    Jvm.of(Overtaking.class).on(Jdk.newest()).environment("POCL_MAX_PTHREAD_COUNT", 4).succeed();
  }

  static class Overtaking {
    public static void main(String[] args) throws Exception {
      var threads =
          (Executor) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
      try (Spinner slow = Spinner.bind();
          Everyday quick = Everyday.bind();
          DeviceArray<long[]> data = Device.best().allocate(long[].class, 2);
          DeviceArray<long[]> other = Device.best().allocate(long[].class, 2)) {
        boolean overtook = false;
        for (long turns = 1 << 24; !overtook; turns *= 2) {
          assertThat(turns).as("the turns of a kernel that held all up").isLessThan(1L << 34);
          data.write(new long[] {turns, 0});
          var kernel = slow.spin(Everyday.ONE, data);
          var readers = new ArrayList<CompletableFuture<long[]>>();
          for (int i = 0; i < 200; i++) {
            readers.add(CompletableFuture.supplyAsync(data::read, threads));
          }
          Thread.sleep(100);
          overtook =
              CompletableFuture.supplyAsync(
                      () -> quick.squareOf(3) == 9 && other.read()[0] == 0 && !kernel.isDone(),
                      threads)
                  .join();
          for (var reader : readers) {
            assertThat(reader.join()[1]).isEqualTo(turns);
          }
        }
      }
    }
  }

  @Test
  void tenThousandBackgroundCallsNeedAHandfulOfThreads() {
    Jvm.of(TenThousand.class).succeed();
    Everyday.bind().dispose(); // The witness must see a call.
  }

  static class TenThousand {
    public static void main(String[] args) {
      var threads = ManagementFactory.getThreadMXBean();
      try (Scope scope = Device.best().scope()) {
        Sums sums = scope.bind(Sums.class);
        sums.late(new int[2], new int[2], 0);
        int before = threads.getThreadCount();
        threads.resetPeakThreadCount();
        int[][] results = new int[10_000][2];
        var calls = new ArrayList<CompletableFuture<Void>>();
        for (int i = 0; i < results.length; i++) {
          calls.add(sums.lateAsync(Sums.ONE, new int[] {i, 0}, results[i], 1, 30_000));
        }
        calls.forEach(CompletableFuture::join);
        assertThat(IntStream.range(0, results.length)).allMatch(i -> results[i][0] == i + 1);
        // A worker that the system keeps waiting looks like a callback that blocks.
        assertThat(threads.getPeakThreadCount() - before).isLessThan(20);
      }
    }
  }

  @Test
  void slowCallbacksHoldBackNewCallsAndSoBoundTheirThreads() {
    var running = new AtomicInteger();
    var most = new AtomicInteger();
    Thread caller = Thread.currentThread();
    Runnable callback =
        () -> {
          if (Thread.currentThread() != caller) {
            most.accumulateAndGet(running.incrementAndGet(), Math::max);
            synchronized (running) {
              LockSupport.parkNanos(1_000_000);
            }
            running.decrementAndGet();
          }
        };
    try (Spinner spinner = Spinner.bind();
        DeviceArray<long[]> data = Device.best().allocate(long[].class, 2)) {
      data.write(new long[] {100_000, 0});
      List<CompletableFuture<Void>> all = new ArrayList<>();
      for (int i = 0; i < 1000; i++) {
        all.add(spinner.spin(Everyday.ONE, data).thenRun(callback));
      }
      all.forEach(CompletableFuture::join);
    }
    assertThat(most.get()).isBetween(1, 200);
  }

  @Test
  @InProcess("an isolated device lends nothing")
  void theProfileShowsABatchsTimeAndACallsWaitForItsTurn() {
    try (Spinner first = Spinner.bind();
        Spinner second = Spinner.bind();
        DeviceArray<long[]> data = Device.best().allocate(long[].class, 2)) {
      data.write(new long[] {20_000_000, 0});
      assertThat(first.profile().batches()).isEmpty();
      Device.best()
          .batch(
              () -> {
                first.spinNow(Everyday.ONE, data);
                long start = System.nanoTime();
                Await.until("some time has passed", () -> System.nanoTime() - start > 50_000_000);
              });
      var profile = first.profile();
      assertThat(profile.batches().orElseThrow().total()).isGreaterThan(Duration.ofMillis(50));
      assertThat(profile.toString()).contains("(batches)", "waited");

      var before = second.profile();
      CompletableFuture<Void> behind;
      try (Handles unused = Device.best().borrow(data)) {
        var caller = new CompletableFuture<Thread>();
        Runnable call =
            () -> {
              caller.complete(Thread.currentThread());
              second.spinNow(Everyday.ONE, data);
            };
        behind = CompletableFuture.runAsync(call, Meanwhile::startDaemon);
        Await.until("it waits", () -> caller.join().getState() == Thread.State.TIMED_WAITING);
        assertThat(Await.within(Duration.ofMillis(50), behind::isDone)).isFalse();
      }
      behind.join();
      var recent = second.profile().since(before);
      assertThat(recent.latest()).hasSize(1);
      assertThat(recent.kernels().get(0).waited())
          .isBetween(Duration.ofMillis(50), recent.kernels().get(0).total())
          .isEqualTo(recent.latest().get(0).waited());
      first.spinNow(Everyday.ONE, data);
      assertThat(first.profile().since(profile).batches()).isEmpty();
      org.assertj.core.api.Assertions.assertThatThrownBy(() -> profile.since(first.profile()))
          .hasMessageContaining("no earlier one");
    }
  }
}
