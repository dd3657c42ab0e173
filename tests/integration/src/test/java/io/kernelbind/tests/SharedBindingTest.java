package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.kernelbind.Range;
import io.kernelbind.testing.Jdk;
import io.kernelbind.testing.Jvm;
import io.kernelbind.testing.Scale;
import io.kernelbind.testing.Threads;
import io.kernelbind.testing.Witness;
import io.kernelbind.testing.Witnessed;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Any thread may call a binding, or dispose of it, whatever the collector is doing. */
@Witnessed
class SharedBindingTest {
  @Test
  void eachThreadGetsItsOwnResultAndEveryCallIsCounted() throws InterruptedException {
    try (Everyday kernels = Everyday.bind()) {
      Threads.run(
          8,
          number -> {
            int[] own = new int[64];
            int[] expected = new int[own.length];
            Arrays.fill(expected, number);
            for (int i = 0; i < 1000; i++) {
              Arrays.fill(own, -1);
              kernels.fill(Range.of(own.length), own, number);
              assertThat(own).isEqualTo(expected);
            }
          });

      assertThat(kernels.profile().calls()).isEqualTo(8000);
    }
  }

  /** PoCL 3 to 5 abort on this when left to themselves. */
  @Test
  void variantsOfOneKernelRunAtOnce() {
    Jvm.of(Variants.class).environment("POCL_MAX_PTHREAD_COUNT", "6").succeed();
  }

  static class Variants {
    public static void main(String[] args) throws InterruptedException {
      try (Everyday kernels = Everyday.bind()) {
        kernels.spin(Everyday.ONE, new long[2]);
        Threads.run(
            4,
            number -> {
              // The last launch needs another variant, and comes in the middle of the others.
              boolean last = number == 3;
              Thread.sleep(last ? 50 : 0);
              long[] data = {last ? 1 : 100_000_000, 0};
              kernels.spin(Everyday.ONE.offset(last ? 1 : 0), data);
              assertThat(data[1]).isEqualTo(data[0]);
            });
      }
    }
  }

  static Stream<Arguments> collectors() {
    List<String> names = List.of("G1", "Z", "Parallel");
    List<Jdk> jdks = Jdk.all();
    if (Scale.isFull()) {
      return jdks.stream().flatMap(jdk -> names.stream().map(name -> Arguments.of(jdk, name)));
    }
    // Each collector once, and G1 on the newest JDK, where it pins arrays.
    return IntStream.range(0, names.size())
        .mapToObj(i -> Arguments.of(jdks.get(Math.floorMod(-1 - i, jdks.size())), names.get(i)));
  }

  @ParameterizedTest(name = "{0}, {1}")
  @MethodSource("collectors")
  void sixteenThreadsAndABusyCollectorGiveOnlyRightResults(Jdk jdk, String collector) {
    assumeTrue(!OS.WINDOWS.isCurrentOs() || !collector.equals("Z"), "ZGC cannot start under wine");
    Jvm crowd = Jvm.of(Crowd.class).on(jdk).uncheckedJni();
    System.out.print(crowd.flags("-XX:+Use" + collector + "GC", "-Xmx512m").succeed());
  }

  static class Crowd {
    static final int THREADS = 16;
    static final List<String> TRANSFERS =
        List.of("in-place", "shared", "mapped", "staged", "chunked", "registered");

    /** Garbage lives a little while, so that collections have something to move. */
    static final Object[] SURVIVORS = new Object[256];

    public static void main(String[] args) throws InterruptedException {
      Random random = new Random(1);
      try (Meanwhile collector = new Meanwhile(() -> litter(random))) {
        share(Scale.of(16, 1000));
        for (int race = 0; race < Scale.of(2, 100); race++) {
          disposeAmidCalls(race);
        }
        for (String transfer : TRANSFERS) {
          System.setProperty("kernelbind.transfer", transfer);
          share(Scale.of(2, 100));
          for (int race = 0; race < Scale.of(1, 20); race++) {
            disposeAmidCalls(race);
          }
        }
      }
      if (Witness.isPresent()) {
        Witness.assertClean();
        System.out.println(Witness.count("calls.clEnqueueNDRangeKernel") + " launches");
      }
    }

    static void litter(Random random) {
      for (int i = 0; i < 100; i++) {
        SURVIVORS[random.nextInt(SURVIVORS.length)] = new byte[random.nextInt(20_000)];
      }
      if (random.nextInt(10) == 0) {
        System.gc();
      }
      LockSupport.parkNanos(2_000_000);
    }

    /** From nothing to 2 MiB, with every order of magnitude as likely as the next. */
    static void call(Everyday kernels, Random random) {
      kernels.addAndCheck(random.nextInt(1 << random.nextInt(20)), random.nextInt());
    }

    static void share(int callsEach) throws InterruptedException {
      try (Everyday kernels = Everyday.bind()) {
        Threads.run(
            THREADS,
            number -> {
              Random random = new Random(number * 7919L + callsEach);
              for (int i = 0; i < callsEach; i++) {
                call(kernels, random);
              }
            });
      }
    }

    /** Two threads dispose once some calls have succeeded. The others call until refused. */
    static void disposeAmidCalls(int seed) throws InterruptedException {
      Everyday kernels = Everyday.bind();
      Semaphore calls = new Semaphore(0);
      Threads.run(
          THREADS + 2,
          number -> {
            Random random = new Random(number * 7919L + seed);
            if (number >= THREADS) {
              calls.acquire(1 + random.nextInt(THREADS));
              kernels.dispose();
              assertThatIllegalStateException().isThrownBy(() -> kernels.squareOf(3));
              return;
            }
            try {
              while (true) {
                call(kernels, random);
                calls.release();
              }
            } catch (IllegalStateException refused) {
              assertThat(refused).hasMessageContaining("disposed");
            } finally {
              calls.release(2 * THREADS);
            }
          });
    }
  }
}
