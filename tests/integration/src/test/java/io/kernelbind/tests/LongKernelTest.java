package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.Range;
import io.kernelbind.Source;
import io.kernelbind.Usage;
import io.kernelbind.testing.Await;
import io.kernelbind.testing.Drivers;
import io.kernelbind.testing.InProcess;
import io.kernelbind.testing.Jdk;
import io.kernelbind.testing.Jvm;
import io.kernelbind.testing.Scale;
import io.kernelbind.testing.Witness;
import io.kernelbind.testing.Witnessed;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** A running kernel does not hold up the collector. */
@Witnessed
class LongKernelTest {
  /** G1 lets a pin span a collection from JDK 22 on, so each JDK takes another path. */
  static Stream<Arguments> collectors() {
    String[] names =
        Scale.isFull() ? new String[] {"G1", "Parallel", "Serial", "Z"} : new String[] {"G1"};
    return Jdk.all().stream().flatMap(jdk -> Stream.of(names).map(name -> Arguments.of(jdk, name)));
  }

  @ParameterizedTest(name = "{0}, {1}")
  @MethodSource("collectors")
  void anotherThreadAllocatesSeveralHeapsWhileAKernelRuns(Jdk jdk, String collector) {
    Jvm jvm = Jvm.of(Allocating.class).on(jdk).witness("").uncheckedJni();
    System.out.print(jvm.flags("-XX:+Use" + collector + "GC", "-Xmx64m").succeed());
  }

  /** Only G1 registers arrays, and only before JDK 22 does a pin stall it. */
  @Test
  @InProcess("a helper pins no Java array")
  void noPinnedTransferIsQueuedBehindAKernel() {
    assumeTrue(Drivers.isPoclOrNvidia(Device.best()));
    Jvm jvm =
        Jvm.of(Transferring.class)
            .on(Jdk.all().get(0))
            .witness("gpu")
            .uncheckedJni()
            .property("kernelbind.transfer", "registered");
    System.out.print(jvm.flags("-XX:+UseG1GC", "-Xmx64m").succeed());
  }

  /** A kernel on every core keeps a CPU driver from any transfer, as a GPU's may be kept. */
  static class Transferring {
    @Source(
        """
        kernel void spin(global long* out, long turns) {
          volatile long sum = 0;
          for (long i = 0; i < turns; i++) sum += 1;
          *out = sum;
        }
        """)
    interface Spinner extends Binding {
      CompletableFuture<Void> spin(Range range, DeviceArray<long[]> out, long turns);
    }

    public static void main(String[] args) throws InterruptedException {
      Device device = Device.best();
      Range everyCore = Range.of(8L * device.computeUnits()).local(1);
      int[] reused = new int[1 << 18];
      try (Spinner spinner = device.bind(Spinner.class);
          DeviceArray<long[]> out = device.allocate(long[].class, 1);
          DeviceArray<int[]> target = device.allocate(int[].class, reused.length)) {
        for (long turns = 1 << 24; ; turns *= 4) {
          assertThat(turns).as("turns that outlasted no collection").isLessThan(1L << 31);
          // The array gets registered, and nothing foretells that the next call is long.
          for (int i = 0; i < 20 || device.usage().objects(Usage.Kind.PINNED_ARRAY) == 0; i++) {
            spinner.spin(everyCore, out, 1).join();
            target.write(reused);
          }
          CompletableFuture<Void> call = spinner.spin(everyCore, out, turns);
          // Time for the kernel to start, and for the pause in pinning after a collection to end.
          Thread.sleep(150);
          Witness.set("reset");
          var write =
              CompletableFuture.runAsync(() -> target.write(reused), Meanwhile::startDaemon);
          Await.until("the upload", () -> Witness.count("calls.clEnqueueWriteBuffer") > 0);
          long start = System.nanoTime();
          Allocating.allocateSeveralHeaps();
          long allocated = System.nanoTime();
          call.join();
          // A core may come free for the transfer a little before the kernel ends.
          boolean inFirstHalf = allocated - start < System.nanoTime() - allocated;
          write.join();
          if (inFirstHalf) {
            break;
          }
        }
      }
      Witness.assertClean();
    }
  }

  static class Allocating {
    static volatile byte[] garbage;

    public static void main(String[] args) {
      try (Everyday kernels = Everyday.bind()) {
        long turns = turnsIn(kernels, Scale.of(500, 2000));
        // A stalled thread loses to a kernel of any length, and a slow one only to short ones.
        for (int doublings = 0; !allocationEndsFirst(kernels, turns << doublings); doublings++) {
          assertThat(doublings).as("kernels that outlasted no allocation").isLessThan(4);
        }
      }
      Witness.assertClean();
    }

    static void allocateSeveralHeaps() {
      for (long bytes = 0; bytes < 3 * Runtime.getRuntime().maxMemory(); bytes += garbage.length) {
        garbage = new byte[4096];
      }
    }

    /** The array is large enough to be worth pinning. */
    static long spin(Everyday kernels, long turns) {
      long[] data = new long[1 << 18];
      data[0] = turns;
      long start = System.nanoTime();
      kernels.spin(Everyday.ONE, data);
      assertThat(data[1]).isEqualTo(turns);
      return (System.nanoTime() - start) / 1_000_000;
    }

    static long turnsIn(Everyday kernels, int millis) {
      spin(kernels, 1);
      long turns = 1000;
      long taken;
      do {
        turns *= 2;
        taken = Math.min(spin(kernels, turns), spin(kernels, turns));
      } while (taken < 30);
      return turns * millis / taken;
    }

    static boolean allocationEndsFirst(Everyday kernels, long turns) {
      // Nothing in these calls foretells that the next is long.
      for (int i = 0; i < 20; i++) {
        spin(kernels, 1);
      }
      Witness.set("reset");
      CompletableFuture<Long> call =
          CompletableFuture.supplyAsync(() -> spin(kernels, turns), Meanwhile::startDaemon);
      Await.until("the launch", () -> Witness.count("calls.clEnqueueNDRangeKernel") > 0);

      long start = System.nanoTime();
      allocateSeveralHeaps();
      long millis = (System.nanoTime() - start) / 1_000_000;
      boolean first = !call.isDone();
      System.out.println("allocating took " + millis + " ms, the kernel " + call.join());
      return first;
    }
  }
}
