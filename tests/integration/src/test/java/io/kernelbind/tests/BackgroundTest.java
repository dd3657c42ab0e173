package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kernelbind.DeviceArray;
import io.kernelbind.DeviceException;
import io.kernelbind.HostArray;
import io.kernelbind.Range;
import io.kernelbind.testing.Witness;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Background calls, and the order in which calls take effect. */
class BackgroundTest extends WithSums {
  private static final int[] ONE = {1};

  @Test
  void aCallHasTakenItsJavaInputsWhenItReturns() {
    DeviceArray<int[]> queue = onDevice(0, 0);
    for (int length : new int[] {1, 100_000, 1_200_000}) {
      for (IntBuffer in : List.of(IntBuffer.wrap(count(5, length)), direct(count(5, length)))) {
        CompletableFuture<Void> before = sums.lateAsync(ONE, queue, 0);
        CompletableFuture<Void> call = sums.lateAsync(in, queue, 1);
        in.put(0, -1);
        CompletableFuture.allOf(before, call).join();
        assertThat(queue.read()[0]).isEqualTo(6);
      }
    }
  }

  @Test
  void aLaterCallWaitsForTheOutputThatItIsGiven() {
    List<Object> outputs =
        List.of(
            new int[1], direct(0), ByteBuffer.allocate(4).asIntBuffer(), onDevice(0), onHost(0));
    for (Object middle : outputs) {
      int[] out = new int[1];
      CompletableFuture<Void> first = sums.lateAsync(ONE, middle, 10);
      CompletableFuture<Void> second = sums.lateAsync(middle, middle, 100);
      sums.add(middle, out, 1, 1000);
      assertThat(out).as("through %s", middle).containsExactly(1111);
      CompletableFuture.allOf(first, second).join();
    }
  }

  @Test
  void aLaterCallWaitsForAnOutputThatItIsGivenThroughAnotherView() {
    int[] array = new int[1];
    IntBuffer direct = direct(0);
    ByteBuffer bytes = ByteBuffer.allocate(4).order(ByteOrder.nativeOrder());
    HostArray<int[]> host = onHost(0);
    HostArray<int[]> other = onHost(0);
    Object[][] pairs = {
      {array, IntBuffer.wrap(array)},
      {array, IntBuffer.wrap(array).asReadOnlyBuffer()},
      {direct, direct.asReadOnlyBuffer()},
      {bytes.asIntBuffer(), bytes.asIntBuffer()},
      {bytes.asIntBuffer(), bytes},
      {host, host.bytes()},
      {other.bytes(), other}
    };
    for (int i = 0; i < pairs.length; i++) {
      int[] out = new int[1];
      CompletableFuture<Void> call = sums.lateAsync(ONE, pairs[i][0], i);
      sums.add(pairs[i][1], out, 1, 0);
      assertThat(out).as("pair %d", i).containsExactly(1 + i);
      call.join();
    }
  }

  @Test
  void transfersAndBatchesWaitForAnOutputToo() {
    int[] middle = new int[1];
    DeviceArray<int[]> array = onDevice(0);
    CompletableFuture<Void> first = sums.lateAsync(ONE, middle, 10);
    array.write(middle);
    assertThat(array.read()).containsExactly(11);

    CompletableFuture<Void> second = sums.lateAsync(ONE, middle, 20);
    device.batch(() -> sums.bump(middle, 1, 100));
    assertThat(middle).containsExactly(121);
    assertThat(List.of(first, second)).allMatch(CompletableFuture::isDone);
  }

  @Test
  void aCallThatHasReturnedPrecedesAnyUseOfItsArrayFromAnyThread() {
    Sums other = own(device.bind(Sums.class));
    for (DeviceArray<int[]> array : List.of(onDevice(0), onHost(0))) {
      DeviceArray<int[]> copy = onDevice(0);
      var calls = new ArrayList<CompletableFuture<Void>>();

      calls.add(sums.lateAsync(ONE, array, 1));
      elsewhere(() -> assertThat(array.read()).containsExactly(2));
      calls.add(sums.lateAsync(ONE, array, 2));
      elsewhere(() -> other.bump(array, 1, 10));
      assertThat(array.read()).containsExactly(13);
      calls.add(sums.lateAsync(ONE, array, 3));
      elsewhere(() -> array.copyTo(copy));
      assertThat(copy.read()).containsExactly(4);

      // A reader precedes a later writer.
      calls.add(sums.lateAsync(array, copy, 10));
      elsewhere(() -> array.write(new int[] {50}));
      assertThat(copy.read()).containsExactly(14);
      calls.add(sums.lateAsync(array, copy, 10));
      elsewhere(() -> array.fill(0));
      assertThat(copy.read()).containsExactly(60);
      calls.forEach(CompletableFuture::join);
    }
  }

  @Test
  void oneThreadsCallsTakeEffectInOrderHoweverManyAreInFlight() {
    DeviceArray<int[]> total = onDevice(0);
    var calls = new ArrayList<>(List.of(sums.lateAsync(total, total, 0)));
    int[][] seen = new int[200][1];
    for (int[] out : seen) {
      calls.add(sums.lateAsync(Sums.ONE, total, total, 1, 1));
      calls.add(sums.lateAsync(Sums.ONE, total, out, 0, 1));
    }
    calls.forEach(CompletableFuture::join);
    assertThat(Arrays.stream(seen).mapToInt(out -> out[0]).toArray()).isEqualTo(count(1, 200));
  }

  @Test
  void badArgumentsThrowAtOnceAndErrorsOfTheDeviceFailTheFuture() {
    int[] out = {7};
    assertRefused(() -> sums.lateAsync(new float[1], out, 1).join(), "Sums.lateAsync", "'in'");
    assertRefused(() -> sums.lateAsync(Range.of(3).local(2), ONE, out, 1, 1).join(), "local size");

    Witness.set("fail_command=1," + Witness.OUT_OF_HOST_MEMORY + ",once,clEnqueueNDRangeKernel");
    CompletableFuture<Void> failed = sums.lateAsync(ONE, out, 1);
    assertThatThrownBy(failed::join)
        .hasCauseInstanceOf(DeviceException.class)
        .hasMessageContaining("CL_OUT_OF_HOST_MEMORY");
    assertThat(out).containsExactly(7);

    sums.lateAsync(ONE, out, 1).join();
    assertThat(out).containsExactly(2);
  }

  @Test
  void aCallCannotBeCancelled() {
    int[] out = new int[1];
    for (Range range : List.of(Range.of(0), Sums.ONE)) {
      CompletableFuture<Void> call = sums.lateAsync(range, ONE, out, 1, Sums.TURNS);
      assertThat(call.cancel(true)).isFalse();
      call.join();
    }
    assertThat(out).containsExactly(2);
  }

  @Test
  void disposalWaitsForCallsInFlightAndTheyKeepTheirArrays() {
    DeviceArray<int[]> in = onDevice(5);
    int[] out = new int[1];
    CompletableFuture<Void> call = sums.lateAsync(in, out, 1);
    in.dispose();
    onDevice(99);
    sums.dispose();

    assertThat(call).isCompleted();
    assertThat(out).containsExactly(6);
  }

  /** Has the callback run by whichever thread completes a future, and not by this one. */
  private CompletableFuture<Void> afterACall(int[] out, Runnable callback) {
    Thread caller = Thread.currentThread();
    while (true) {
      CompletableFuture<Boolean> ran =
          sums.lateAsync(ONE, out, 1)
              .thenApply(
                  result -> {
                    if (Thread.currentThread() == caller) {
                      return false;
                    }
                    callback.run();
                    return true;
                  });
      if (ran.getNow(true)) {
        return ran.thenAccept(result -> {});
      }
    }
  }

  @Test
  void aCallbackThatBlocksHoldsUpNoOtherFutureNorDisposal() {
    int[] out = new int[1];
    var entered = new CompletableFuture<Void>();
    var gate = new CompletableFuture<Void>();
    CompletableFuture<Void> blocked =
        afterACall(
            out,
            () -> {
              entered.complete(null);
              gate.join();
            });
    entered.join();

    sums.lateAsync(out, out, 10).join();
    sums.dispose();
    assertThat(out).containsExactly(12);
    assertThat(blocked).isNotDone();
    gate.complete(null);
    blocked.join();
  }

  @Test
  void aCallbackMayCallAndDispose() {
    int[] out = new int[1];
    afterACall(
            out,
            () -> {
              sums.bump(out, 1, 10);
              sums.lateAsync(out, out, 100).join();
              sums.dispose();
            })
        .join();
    assertThat(out).containsExactly(112);
    assertDisposed(() -> sums.bump(out, 1, 1));
  }
}
