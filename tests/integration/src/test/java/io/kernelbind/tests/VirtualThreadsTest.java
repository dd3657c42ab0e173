package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.kernelbind.Atomics;
import io.kernelbind.Device;
import io.kernelbind.Kernels;
import io.kernelbind.Parallel;
import io.kernelbind.Program;
import io.kernelbind.testing.Await;
import io.kernelbind.testing.Jdk;
import io.kernelbind.testing.Jvm;
import io.kernelbind.testing.Witness;
import io.kernelbind.testing.Witnessed;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.Phaser;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Virtual threads share a bounded number of queues and platform threads, and wait without their
 * carriers.
 */
@Witnessed
class VirtualThreadsTest {
  private static final int THREADS = 10_000;

  private static Jvm jvm(Class<?> main) {
    assumeTrue(Jdk.newest().version() >= 21, "needs virtual threads");
    return Jvm.of(main).on(Jdk.newest()).witness("");
  }

  private static Executor virtualThreads() throws ReflectiveOperationException {
    return (Executor) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
  }

  @Test
  void tenThousandShareABinding() {
    System.out.print(
        jvm(Crowd.class).property("jdk.virtualThreadScheduler.parallelism", 4).succeed());
  }

  static class Crowd {
    public static void main(String[] args) throws ReflectiveOperationException {
      System.setProperty("kernelbind.linger", "3600");
      Executor threads = virtualThreads();
      Phaser allAlive = new Phaser(THREADS);
      try (Mixer mixer = Mixer.bind()) {
        CompletableFuture.allOf(
                IntStream.range(0, THREADS)
                    .mapToObj(
                        i -> CompletableFuture.runAsync(() -> work(mixer, allAlive, i), threads))
                    .toArray(CompletableFuture<?>[]::new))
            .join();
        assertThat(mixer.profile().calls()).isEqualTo(THREADS);
      }
      long queues = Witness.count("created.queue");
      int platformThreads = ManagementFactory.getThreadMXBean().getPeakThreadCount();
      System.out.println(queues + " queues, " + platformThreads + " platform threads");
      // Each open batch has a queue of its own, until the pool is full.
      assertThat(queues).isLessThanOrEqualTo(1024 + 24);
      assertThat(platformThreads).isLessThan(500);
      Witness.assertClean();
    }

    static void work(Mixer mixer, Phaser allAlive, int number) {
      Mixture mixture = new Mixture(100);
      allAlive.arriveAndAwaitAdvance();
      switch (number % 4) {
        case 0 -> mixture.start(mixer).join();
        case 1 -> Device.best().batch(() -> mixture.mix(mixer));
        default -> mixture.mix(mixer);
      }
      mixture.check();
    }
  }

  @Test
  void oneThatWaitsForALongKernelLeavesTheOnlyCarrierToOthers() {
    jvm(OneCarrier.class)
        .property("jdk.virtualThreadScheduler.parallelism", 1)
        .property("jdk.virtualThreadScheduler.maxPoolSize", 1)
        .succeed();
  }

  static class OneCarrier {
    public static void main(String[] args) throws ReflectiveOperationException {
      Device device = Device.best();
      try (Everyday kernels = Everyday.bind()) {
        kernels.spin(Everyday.ONE, new long[2]);
        check("a call", data -> kernels.spin(Everyday.ONE, data));
        check("a batch", data -> device.batch(() -> kernels.spin(Everyday.ONE, data)));
        check(
            "disposal",
            data -> {
              try (Kernels loaded = device.load(Program.of(Everyday.class))) {
                var unused = loaded.kernel("spin").callAsync(Everyday.ONE, (Object) data);
              }
            });
      }
      Witness.assertClean();
    }

    /**
     * A thread without a carrier loses to a kernel of any length, a slow one only to short ones.
     */
    static void check(String what, Consumer<long[]> wait) throws ReflectiveOperationException {
      Executor threads = virtualThreads();
      long deadline = System.nanoTime() + Duration.ofSeconds(30).toNanos();
      for (long turns = 1 << 22; ; turns *= 2) {
        assertThat(System.nanoTime() - deadline).as("%s holds its carrier", what).isNegative();
        long[] data = {turns, 0};
        Witness.set("reset");
        var waiting = CompletableFuture.runAsync(() -> wait.accept(data), threads);
        Await.until("the launch", () -> Witness.count("calls.clEnqueueNDRangeKernel") > 0);
        boolean overtook = CompletableFuture.supplyAsync(() -> overtakes(waiting), threads).join();
        waiting.join();
        assertThat(data[1]).isEqualTo(turns);
        if (overtook) {
          return;
        }
      }
    }

    /** Makes way often enough for the other thread to have reached its long wait. */
    static boolean overtakes(CompletableFuture<Void> waiting) {
      return !Await.within(Duration.ofMillis(50), waiting::isDone);
    }
  }

  @Test
  void threadsThatArePinnedToTheirCarriersStillStartBackgroundCalls() {
    assumeTrue(Jdk.of(21).isPresent(), "later JDKs do not pin in synchronized");
    Jvm.of(Pinned.class)
        .on(Jdk.of(21).orElseThrow())
        .property("jdk.virtualThreadScheduler.parallelism", 2)
        .timeLimit(Duration.ofSeconds(90))
        .succeed();
  }

  static class Pinned {
    public static void main(String[] args) throws ReflectiveOperationException {
      Executor threads = virtualThreads();
      try (Everyday kernels = Everyday.bind()) {
        CompletableFuture.allOf(
                IntStream.range(0, 2000)
                    .mapToObj(i -> CompletableFuture.runAsync(() -> add(kernels, i), threads))
                    .toArray(CompletableFuture<?>[]::new))
            .join();
      }
    }

    static void add(Everyday kernels, int number) {
      int[] out = new int[1];
      Runnable call = () -> kernels.addAsync(Everyday.over(1), new int[1], out, 1, number).join();
      if (number % 100 == 99) {
        synchronized (out) {
          call.run();
        }
      } else {
        call.run();
      }
      assertThat(out).containsExactly(number);
    }
  }

  @Test
  void threadsThatArePinnedToTheirCarriersStillGetTheirTurnOnAnArray() {
    assumeTrue(Jdk.of(21).isPresent(), "later JDKs do not pin in synchronized");
    Jvm.of(PinnedLambdas.class)
        .on(Jdk.of(21).orElseThrow())
        .property("jdk.virtualThreadScheduler.parallelism", 1)
        .timeLimit(Duration.ofSeconds(30))
        .succeed();
  }

  static class PinnedLambdas {
    public static void main(String[] args) throws ReflectiveOperationException {
      Executor threads = virtualThreads();
      int[] marks = new int[6];
      Object[] locks = Stream.generate(Object::new).limit(marks.length).toArray();
      int[] count = new int[1 << 18];
      try (Parallel parallel = Parallel.on(Device.best())) {
        IntConsumer calls =
            own -> {
              // So long that its thread gives up the carrier.
              parallel.forEach(1 << 18, i -> Atomics.add(count, 0, 1));
              parallel.forEach(1, i -> marks[own + i]++);
            };
        IntConsumer work =
            own -> {
              if (own % 2 == 0) {
                calls.accept(own);
                return;
              }
              synchronized (locks[own]) {
                calls.accept(own);
              }
            };
        CompletableFuture.allOf(
                IntStream.range(0, marks.length)
                    .mapToObj(own -> CompletableFuture.runAsync(() -> work.accept(own), threads))
                    .toArray(CompletableFuture<?>[]::new))
            .join();
      }
      assertThat(marks).containsOnly(1);
      assertThat(count[0]).isEqualTo(marks.length << 18);
    }
  }
}
