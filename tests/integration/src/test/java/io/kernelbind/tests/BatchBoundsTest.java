package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kernelbind.DeviceArray;
import io.kernelbind.KernelbindException;
import io.kernelbind.Program;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** Which calls belong to a batch, and what a failure inside it leaves behind. */
class BatchBoundsTest extends WithSums {
  interface Readings extends Sums {
    default int bumped(int[] data, int amount) {
      bump(data, 1, amount);
      return data[0];
    }

    default int bumpedInABatch(io.kernelbind.Device device, int[] data) {
      device.batch(() -> bump(data, 1, 1));
      return data[0];
    }

    default Readings chained(int[] data) {
      bump(data, 1, 100);
      return this;
    }
  }

  /** Returns what a task, which knows of no batch, saw right after its own call. */
  private int seenBy(Consumer<Runnable> runOnThisThread) {
    int[] own = {0};
    int[] seen = {-1};
    Thread owner = Thread.currentThread();
    device.batch(
        () -> {
          sums.bump(own, 1, 1);
          runOnThisThread.accept(
              () -> {
                assertThat(Thread.currentThread()).isSameAs(owner);
                int[] data = {0};
                sums.bump(data, 1, 7);
                seen[0] = data[0];
              });
          sums.bump(own, 1, 1);
          assertThat(own).as("the batch goes on").containsExactly(0);
        });
    assertThat(own).containsExactly(2);
    return seen[0];
  }

  @Test
  void aTaskThatAPoolThreadRunsWhileItWaitsIsNoPartOfItsBatch() {
    var pool = new ForkJoinPool(1);
    var seen = new CompletableFuture<Integer>();
    pool.execute(() -> seen.complete(seenBy(task -> ForkJoinTask.adapt(task).fork().join())));
    assertThat(seen.join()).isEqualTo(7);
    pool.shutdown();
  }

  @Test
  void neitherAreCallbacksNorTasksThatAnExecutorHandsBack() {
    Consumer<Runnable> callback =
        task -> {
          var future = new CompletableFuture<Void>();
          CompletableFuture<Void> next = future.thenRun(task);
          future.complete(null);
          next.join();
        };
    var full = (ThreadPoolExecutor) java.util.concurrent.Executors.newCachedThreadPool();
    Consumer<Runnable> handedBack =
        task -> new ThreadPoolExecutor.CallerRunsPolicy().rejectedExecution(task, full);
    assertThat(seenBy(callback)).isEqualTo(7);
    assertThat(seenBy(handedBack)).isEqualTo(7);
    assertThat(seenBy(task -> new FutureTask<>(task, 0).run())).isEqualTo(7);
    full.shutdown();
  }

  @Test
  void aMethodThatReturnsAValueReturnsTheRightOne() {
    for (String checked : List.of("false", "true")) {
      System.setProperty("kernelbind.check", checked);
      Readings readings = own(device.bind(Readings.class, Program.of(Sums.class)));
      int[] shared = {0};
      var seen = new ArrayList<Integer>();
      device.batch(
          () -> {
            seen.add(readings.bumped(new int[1], 20));
            readings.bump(shared, 1, 1);
            seen.add(readings.bumped(shared, 10));
            seen.add(readings.bumpedInABatch(device, shared));
            readings.chained(shared).chained(shared);
            seen.add(shared[0]);
          });
      assertThat(seen).containsExactly(20, 11, 12, 12);
      assertThat(shared).containsExactly(212);
    }
  }

  @Test
  void aCallOutsideTheBatchFollowsWhatTheBatchQueuedOnADeviceArray() {
    DeviceArray<int[]> array = onDevice(0);
    int[] seen = {0};
    device.batch(
        () -> {
          sums.late(new int[] {5}, array, 1);
          new FutureTask<>(() -> sums.add(array, seen, 1, 0), 0).run();
          assertThat(seen).containsExactly(6);
        });
  }

  private void halfDone(int[] data) {
    assertThatIllegalStateException()
        .isThrownBy(
            () ->
                device.batch(
                    () -> {
                      if (data.length > 0) {
                        sums.bump(data, 1, 1);
                      }
                      throw new IllegalStateException("half way");
                    }));
  }

  @Test
  void aNestedBatchThatThrowsAfterQueueingFailsTheOuterOne() {
    int[] outer = {0};
    int[] inner = {0};
    assertThatThrownBy(
            () ->
                device.batch(
                    () -> {
                      sums.bump(outer, 1, 1);
                      halfDone(inner);
                    }))
        .isInstanceOf(KernelbindException.class)
        .hasMessageContainingAll("nested batch", "half way");
    assertThat(List.of(outer, inner)).containsExactly(new int[] {0}, new int[] {0});
  }

  @Test
  void oneThatHasQueuedNothingCostsNothing() {
    int[] outer = {0};
    device.batch(
        () -> {
          sums.bump(outer, 1, 1);
          halfDone(new int[0]);
        });
    assertThat(outer).containsExactly(1);
  }
}
