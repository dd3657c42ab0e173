package io.kernelbind.aparapi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.aparapi.Kernel;
import com.aparapi.Kernel.EXECUTION_MODE;
import com.aparapi.Range;
import com.aparapi.exception.AparapiKernelFailedException;
import com.aparapi.util.swing.MultiPassKernelSwingWorker;
import io.kernelbind.testing.Await;
import io.kernelbind.testing.Threads;
import io.kernelbind.testing.Witness;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** When a kernel's arrays move, and what it holds on the device. */
class KernelTransfersTest extends Fixture {
  private final Range two = Range.create(2);

  static final class Adder extends Kernel {
    int[] in = {1, 2};
    int[] sums = {10, 20};

    @Override
    public void run() {
      sums[getGlobalId()] += in[getGlobalId()];
    }
  }

  private final Adder adder = new Adder();

  @AfterEach
  void dispose() {
    adder.dispose();
  }

  @Test
  void inExplicitModeAnArrayGoesUpOnceAndThenMovesOnlyWhenTold() {
    adder.setExplicit(true);
    onDevice(adder, two);
    adder.in[0] = 100;
    adder.execute(two);
    assertThat(adder.sums).containsExactly(10, 20);
    adder.get(adder.sums);
    assertThat(adder.sums).containsExactly(12, 24);
    adder.put(adder.in).execute(two).get(adder.sums);
    assertThat(adder.sums).containsExactly(112, 26);
  }

  @Test
  void anArrayThatIsNewToItsFieldGoesUpAndTheOldOneIsFreed() {
    adder.setExplicit(true);
    int[] first = adder.in;
    adder.execute(two);
    try (var watch = io.kernelbind.LeakWatch.start()) {
      for (int round = 0; round < 20; round++) {
        adder.in = new int[] {0, 0};
        adder.execute(two);
      }
      assertThat(watch.undisposed()).hasSize(1);
    }
    first[0] = 5;
    adder.in = first;
    adder.execute(two).get(adder.sums);
    assertThat(adder.sums).containsExactly(16, 24);
  }

  @Test
  void swappedArraysKeepWhatTheDeviceHasWritten() {
    adder.setExplicit(true);
    adder.execute(two);
    int[] written = adder.sums;
    adder.sums = adder.in;
    adder.in = written;
    adder.execute(two).get(adder.sums);
    assertThat(adder.sums).containsExactly(12, 24);
  }

  @Test
  void eachKernelHasCopiesOfItsOwn() {
    adder.setExplicit(true);
    adder.execute(two);
    var clone = (Adder) adder.clone();
    assertThat(clone.isExplicit()).isTrue();
    clone.setExplicit(false);
    clone.execute(two, 5);
    assertThat(adder.sums).containsExactly(15, 30);
    adder.get(adder.sums);
    assertThat(adder.sums).containsExactly(11, 22);
  }

  @Test
  void rowsStayOnTheDeviceToo() {
    long[][][] cube = new long[2][2][3];
    Kernel kernel =
        new Kernel() {
          @Override
          public void run() {
            cube[getGlobalId()][1][2] += 1 + getGlobalId();
          }
        };
    kernel.setExplicit(true);
    onDevice(kernel, two);
    assertThat(cube[1][1]).containsOnly(0);
    kernel.execute(two).get(cube);
    cube[0][1][2] += 10;
    kernel.put(cube).execute(two).get(cube).dispose();
    assertThat(cube)
        .isDeepEqualTo(new long[][][] {{{0, 0, 0}, {0, 0, 13}}, {{0, 0, 0}, {0, 0, 6}}});
  }

  @Test
  void whatTheDeviceHasWrittenFollowsAKernelToJavasThreads() {
    adder.setExplicit(true);
    adder.execute(two).setExecutionMode(EXECUTION_MODE.JTP);
    adder.execute(two).get(adder.sums);
    assertThat(adder.sums).containsExactly(12, 24);
  }

  @Test
  void afterAFailureTheArraysGoUpAgain() {
    adder.setExplicit(true);
    assertThatThrownBy(() -> adder.execute(3)).isInstanceOf(AparapiKernelFailedException.class);
    adder.get(adder.sums).execute(two).get(adder.sums);
    assertThat(adder.sums).containsExactly(11, 22);
  }

  @Test
  void soTheyDoAfterAnExceptionOfTheKernelsOwn() {
    var kernel =
        new Squares(2) {
          int[] spare = new int[2];

          @Override
          public void run() {
            super.run();
            if (out[0] + spare.length == 1) {
              throw new IllegalArgumentException("one is too few");
            }
          }
        };
    kernel.setExplicit(true);
    kernel.execute(two);
    int[] written = kernel.out;
    kernel.spare = new int[1];
    assertThatThrownBy(() -> kernel.execute(two))
        .hasCauseInstanceOf(IllegalArgumentException.class);
    kernel.spare = new int[2];
    kernel.put(written).execute(two).get(written).dispose();
    assertThat(written).containsExactly(0, 1);
  }

  @Test
  void resultsThatAFailureHasTakenAreMissedAloud() {
    adder.setExplicit(true);
    adder.execute(two);
    assertThatThrownBy(() -> adder.execute(3)).isInstanceOf(AparapiKernelFailedException.class);
    assertThatThrownBy(() -> adder.get(adder.sums))
        .hasMessageContaining("put the array")
        .hasRootCauseInstanceOf(ArrayIndexOutOfBoundsException.class);
    assertThatThrownBy(() -> adder.execute(two)).hasMessageContaining("put the array");
    adder.put(adder.sums).execute(two).get(adder.sums);
    assertThat(adder.sums).containsExactly(11, 22);
  }

  @Test
  void rowsMayGetAnotherLength() {
    int[][] rows = new int[2][2];
    Kernel kernel =
        new Kernel() {
          @Override
          public void run() {
            rows[getGlobalId()][1]++;
          }
        };
    kernel.setExplicit(true);
    onDevice(kernel, two);
    Arrays.setAll(rows, row -> new int[] {5, 6, 7});
    kernel.put(rows).execute(two).get(rows).dispose();
    assertThat(rows).isDeepEqualTo(new int[][] {{5, 7, 7}, {5, 7, 7}});
  }

  static final class Counter extends Kernel {
    final int[] own;
    final int[] shared;
    final int first;

    Counter(int[] own, int[] shared, int first) {
      this.own = own;
      this.shared = shared;
      this.first = first;
    }

    @Override
    public void run() {
      own[first + getGlobalId()]++;
      atomicAdd(shared, 0, 1);
    }
  }

  @Test
  void passesLoseNothingThatOtherThreadsWrite() throws InterruptedException {
    int[] own = new int[4 * 1024];
    int[] shared = new int[1];
    Threads.run(
        4,
        thread -> {
          var counter = new Counter(own, shared, thread * 1024);
          for (int round = 0; round < 25; round++) {
            counter.execute(1024, 2);
          }
        });
    assertThat(warnings).isEmpty();
    assertThat(own).containsOnly(50);
    assertThat(shared).containsExactly(50 * own.length);
  }

  @Test
  void passesMoveInPiecesWhatDoesNotFit() {
    long budget = device.unwrap().memoryBudget();
    adder.in = IntStream.range(0, 3 << 18).toArray();
    adder.sums = new int[adder.in.length];
    device.unwrap().setMemoryBudget(4 << 20);
    try {
      adder.execute(adder.in.length, 3);
    } finally {
      device.unwrap().setMemoryBudget(budget);
    }
    assertThat(adder.sums).isEqualTo(IntStream.of(adder.in).map(it -> 3 * it).toArray());
  }

  @Test
  void aKernelOnJavasThreadsCanCancelItsOwnPasses() {
    int[] latest = {-1};
    Kernel kernel =
        new Kernel() {
          @Override
          public void run() {
            latest[0] = getCurrentPass();
            if (getPassId() == 1) {
              cancelMultiPass();
            }
          }
        };
    kernel.setExecutionMode(EXECUTION_MODE.JTP);
    kernel.execute(1, 5);
    assertThat(latest).containsExactly(1);
  }

  @Test
  void aKernelsStateHasItsIdsOnADeviceToo() {
    int[] ids = new int[2];
    onDevice(
        new Kernel() {
          @Override
          public void run() {
            ids[getGlobalId()] = 10 + getKernelState().getGlobalIds()[0];
          }
        },
        two);
    assertThat(ids).containsExactly(10, 11);
  }

  @Test
  void cleaningUpShrinksOnlyTheArraysThatTheKernelUses() {
    var kernel =
        new Squares(4) {
          int[] unused = new int[4];
        };
    int[] out = kernel.out;
    kernel.setAutoCleanUpArrays(true);
    onDevice(kernel, Range.create(4));
    assertThat(out).containsExactly(0, 1, 4, 9);
    assertThat(kernel.out).hasSize(1);
    assertThat(kernel.unused).hasSize(4);
  }

  @Test
  void kernelsMadeForEachTaskShareOneBuildAndHoldNothing() {
    onDevice(new Adder(), two);
    long builds = Witness.count("calls.clBuildProgram");
    IntStream.range(0, 200)
        .parallel()
        .forEach(
            task -> assertThat(((Adder) new Adder().execute(two)).sums).containsExactly(11, 22));
    assertThat(Witness.count("calls.clBuildProgram")).isEqualTo(builds);
  }

  @Test
  void threadsThatShareAKernelTakeTurnsEvenWhileItsCodeIsReleased() {
    IntStream.range(0, 100)
        .parallel()
        .forEach(
            task -> {
              adder.execute(two);
              if (task % 25 == 0) {
                Kernel.invalidateCaches();
              }
            });
    assertThat(adder.sums).containsExactly(110, 220);
  }

  @Test
  void aForgottenExplicitKernelIsReclaimed() {
    var forgotten = new Adder();
    forgotten.setExplicit(true);
    forgotten.execute(two);
    forgotten = null;
    Kernel.invalidateCaches();
    Await.collectingUntil(
        "its copies are freed",
        () -> {
          device.unwrap().trim();
          return Witness.held() == 0;
        });
  }

  @Test
  void anotherThreadFollowsAndCancelsThePasses() throws Exception {
    var reached = new AtomicInteger();
    var worker =
        new MultiPassKernelSwingWorker(adder) {
          @Override
          protected void executeKernel(Kernel kernel) {
            kernel.execute(two, Integer.MAX_VALUE);
          }

          @Override
          protected void updatePassId(int pass) {
            if (pass >= 2 && adder.isExecuting()) {
              reached.set(pass);
              cancelExecution();
            }
          }
        };
    worker.run();
    worker.get();
    assertThat(adder.getCancelState()).isOne();
    assertThat(adder.getCurrentPass()).isEqualTo(-1);
    int passes = adder.sums[0] - 10;
    assertThat(passes).isGreaterThanOrEqualTo(reached.get());
    assertThat(adder.sums[1]).isEqualTo(20 + 2 * passes);
  }
}
