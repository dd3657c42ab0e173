package io.kernelbind.tests.java;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.Each;
import io.kernelbind.Parallel;
import io.kernelbind.Reduce;
import io.kernelbind.testing.Drivers;
import io.kernelbind.testing.InProcess;
import io.kernelbind.testing.Jvm;
import io.kernelbind.testing.Witness;
import io.kernelbind.testing.Witnessed;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Light work on a CPU uses Java arrays where they are, even if a pin stalls the collector. */
@Witnessed
class InPlaceTest {
  interface Maths extends Binding {
    @Each("x -> 2 * x")
    int[] twice(int[] x);

    @Reduce("x -> x")
    long sum(int[] x);
  }

  @Test
  @InProcess("a helper pins no Java array")
  void piecesArePinnedUnlessAnotherKernelIsInFlight() {
    assumeTrue(Drivers.isPocl(Device.best()));
    Jvm.of(Pieces.class)
        .witness("")
        .uncheckedJni()
        .environment("POCL_MAX_PTHREAD_COUNT", 2)
        .flags("-XX:+UseSerialGC", "-Xmx512m")
        .succeed();
  }

  static class Pieces {
    public static void main(String[] args) {
      Device device = Device.best();
      int[] x = IntStream.range(0, (1 << 23) + 5).toArray();
      int[] y = new int[x.length];
      long sum = IntStream.of(x).asLongStream().sum();
      try (Parallel parallel = Parallel.on(device);
          Maths maths = device.bind(Maths.class)) {
        Runnable add = () -> parallel.forEach(x.length, i -> y[i] += x[i]);
        assertThat(pinsOf(add)).isPositive();
        assertThat(pinsOf(() -> assertThat(maths.twice(x)).endsWith(2 * x.length - 2)))
            .isPositive();
        assertThat(pinsOf(() -> assertThat(maths.sum(x)).isEqualTo(sum))).isPositive();
        // The first call has copies, since the driver compiles for it. The pool has their buffers.
        int[] few = new int[1 << 16];
        parallel.batch(() -> parallel.forEach(few.length, i -> few[i] = i));
        Runnable fresh = () -> parallel.forEach(few.length, i -> few[i] += 3);
        long buffers = Witness.count("calls.clCreateBuffer");
        fresh.run();
        assertThat(Witness.count("calls.clCreateBuffer")).isEqualTo(buffers);
        assertThat(pinsOf(fresh)).isOne();
        // The batch's kernel counts as in flight until the batch ends.
        int[] other = new int[1];
        parallel.batch(
            () -> {
              parallel.forEach(1, i -> other[i]++);
              assertThat(
                      CompletableFuture.supplyAsync(
                              () -> pinsOf(add), work -> new Thread(work).start())
                          .join())
                  .isZero();
            });
        assertThat(IntStream.range(0, x.length).allMatch(i -> y[i] == 6 * i)).isTrue();
      }
    }

    /** Once the pool has its buffers, only a pin makes another. */
    private static long pinsOf(Runnable call) {
      call.run();
      call.run();
      long before = Witness.count("calls.clCreateBuffer");
      call.run();
      return Witness.count("calls.clCreateBuffer") - before;
    }
  }
}
