package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kernelbind.Arg;
import io.kernelbind.DeviceArray;
import io.kernelbind.DeviceException;
import io.kernelbind.Range;
import io.kernelbind.testing.Scale;
import io.kernelbind.testing.Witness;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;
import org.junit.jupiter.api.Test;

/** What a batch queues, owns and refuses. */
class BatchTest extends WithSums {
  private final int[] a = {1};
  private final int[] b = {0};

  @Test
  void aJavaArrayGoesUpOnceAndComesDownOnceIfWritten() {
    int[] in = count(0, 1000);
    int[] out = new int[3000];
    Witness.set("reset");
    device.batch(
        () -> {
          for (int i = 0; i < 5; i++) {
            sums.add(in, out, 1000, i);
            sums.bump(IntBuffer.wrap(out), 1000, 10);
          }
          assertThat(out).containsOnly(0);
        });

    assertThat(out).startsWith(count(14, 1000));
    assertThat(sums.profile().calls()).isEqualTo(10);
    assertThat(sums.profile().bytesUp()).isEqualTo(16_000);
    assertThat(sums.profile().bytesDown()).isEqualTo(12_000);
    if (way.equals("staged")) {
      assertThat(Witness.count("bytes.up")).isEqualTo(16_000);
      assertThat(Witness.count("bytes.down")).isEqualTo(12_000);
    }
  }

  @Test
  void eachCallSeesWhatTheLastLeftInMemoryOfAnyKind() {
    IntBuffer direct = direct(0);
    IntBuffer bigEndian = ByteBuffer.allocate(4).asIntBuffer();
    List<Object> chain = List.of(a, direct, onHost(0), bigEndian, onDevice(0), b);
    device.batch(
        () -> {
          for (int i = 1; i < chain.size(); i++) {
            sums.add(chain.get(i - 1), Arg.out(chain.get(i)), 1, 1);
            sums.bump(chain.get(i), 1, 10);
          }
          sums.bump(Arg.out(a), 1, 5);
        });
    assertThat(List.of(a[0], direct.get(0), bigEndian.get(0), b[0])).containsExactly(5, 12, 34, 56);
  }

  @Test
  void aLongBatchMayMixBindingsAndFreshArrays() {
    Sums other = own(device.bind(Sums.class));
    int[][] seen = new int[Scale.of(1500, 50_000)][1];
    device.batch(
        () -> {
          for (int[] out : seen) {
            sums.bump(b, 1, 1);
            other.add(b, out, 1, 0);
          }
        });
    assertThat(Arrays.stream(seen).mapToInt(out -> out[0]).toArray())
        .isEqualTo(count(1, seen.length));
  }

  @Test
  void anArraysOwnMethodsTakeTheirTurn() {
    for (DeviceArray<int[]> array : List.of(onDevice(0), onHost(0))) {
      DeviceArray<int[]> copy = onDevice(0);
      device.batch(
          () -> {
            sums.late(a, array, 1);
            assertThat(array.read()).containsExactly(2);

            sums.late(array, copy, 10);
            int[] values = {100};
            array.write(values);
            values[0] = -1;
            assertThat(copy.read()).containsExactly(12);

            sums.late(array, array, 1);
            array.copyTo(copy);
            array.fill(7);
          });
      assertThat(copy.read()).containsExactly(101);
      assertThat(array.read()).containsExactly(7);
    }
  }

  @Test
  void aNestedBatchJoinsTheOuterOne() {
    device.batch(() -> {});
    device.batch(
        () -> {
          device.batch(() -> sums.bump(a, 1, 1));
          assertThat(a).containsExactly(1);
          sums.bump(a, 1, 10);
        });
    assertThat(a).containsExactly(12);
  }

  @Test
  void aRefusedCallLeavesTheBatchAsItWas() {
    int[] wide = {1, 2, 3};
    DeviceArray<int[]> array = onDevice(0, 0, 0);
    device.batch(
        () -> {
          assertRefused(() -> sums.bump(Range.of(3).local(2), b, 1, 1), "local size");
          b[0] = 40;
          sums.bump(wide, 3, 10);
          assertRefused(() -> sums.add(a, IntBuffer.wrap(wide, 1, 2), 1, 1), "'out'", "overlaps");
          a[0] = 4;
          assertThatIllegalStateException()
              .isThrownBy(() -> sums.lateAsync(Sums.ONE, a, b, 1, 1).join())
              .withMessageContainingAll("Sums.lateAsync", "batch");
          assertThatIllegalStateException()
              .isThrownBy(() -> array.write(wide))
              .withMessageContaining("belongs to this batch");
          assertThatIllegalStateException()
              .isThrownBy(() -> array.read(wide))
              .withMessageContaining("belongs to this batch");
          sums.both(Sums.ONE, a, b);
        });
    assertThat(List.of(a, b, wide))
        .containsExactly(new int[] {5}, new int[] {400}, new int[] {11, 12, 13});
  }

  @Test
  void aBindingLastsUntilTheEndAndAnArrayUntilItsCommandsHaveRun() {
    DeviceArray<int[]> array = onDevice(0);
    device.batch(
        () -> {
          try (Sums brief = device.bind(Sums.class)) {
            brief.late(a, array, 1);
          }
          sums.dispose();
          sums.add(array, b, 1, 10);
          array.dispose();
          assertDisposed(() -> sums.bump(array, 1, 1));
        });
    assertThat(b).containsExactly(12);
    assertDisposed(array::read);
    assertDisposed(() -> sums.bump(a, 1, 1));
  }

  @Test
  void anOpenBatchBlocksNoOtherThread() {
    DeviceArray<int[]> array = onDevice(0);
    device.batch(
        () -> {
          sums.late(a, array, 1);
          elsewhere(
              () -> {
                sums.bump(array, 1, 10);
                device.batch(() -> sums.bump(array, 1, 100));
                assertThat(array.read()).containsExactly(112);
              });
          sums.late(array, b, 1000);
          elsewhere(
              () -> {
                sums.dispose();
                array.dispose();
                device.trim();
              });
        });
    assertThat(b).containsExactly(1112);
  }

  @Test
  void ifTheCodeThrowsNoJavaMemoryIsWrittenButDisposalHappens() {
    int[] large = new int[200_000];
    IntBuffer direct = direct(large);
    DeviceArray<int[]> array = onDevice(0);
    var mine = new ArithmeticException();
    Runnable calls =
        () -> {
          sums.bump(Arg.out(a), 1, 5);
          sums.bump(large, 1, 5);
          sums.bump(direct, 1, 5);
          array.dispose();
          throw mine;
        };

    assertThatThrownBy(() -> device.batch(calls)).isSameAs(mine);
    assertThat(List.of(a[0], large[0], direct.get(0))).containsExactly(1, 0, 0);
    assertDisposed(array::read);
    sums.bump(a, 1, 1);
    assertThat(a).containsExactly(2);
  }

  @Test
  void ifTheDeviceFailsNoJavaArrayIsWrittenEvenIfThatIsCaught() {
    Witness.set("fail=2," + Witness.OUT_OF_HOST_MEMORY + ",onward,clEnqueueNDRangeKernel");
    Runnable calls =
        () -> {
          sums.bump(a, 1, 5);
          assertThatExceptionOfType(DeviceException.class).isThrownBy(() -> sums.bump(b, 1, 5));
        };
    assertThatExceptionOfType(DeviceException.class)
        .isThrownBy(() -> device.batch(calls))
        .withMessageContaining("CL_OUT_OF_HOST_MEMORY");
    assertThat(a).containsExactly(1);
  }

  record Even(int value) {
    Even {
      if (value % 2 != 0) {
        throw new ArithmeticException();
      }
    }
  }

  @Test
  void ifARecordRefusesAResultNoJavaArrayIsWritten() {
    Even[] fine = {new Even(0)};
    Even[] evens = {new Even(0)};
    IntConsumer bumpAll =
        amount ->
            device.batch(
                () -> {
                  sums.bump(a, 1, amount);
                  sums.bump(Arg.unchecked(fine), 1, 2 * amount);
                  sums.bump(Arg.unchecked(evens), 1, amount);
                });

    assertThatThrownBy(() -> bumpAll.accept(1)).isInstanceOf(RuntimeException.class);
    assertThat(List.of(a[0], fine[0].value, evens[0].value)).containsExactly(1, 0, 0);
    bumpAll.accept(2);
    assertThat(List.of(a[0], fine[0].value, evens[0].value)).containsExactly(3, 4, 2);
  }

  /** The later callback runs first and blocks, which leaves the earlier one to whoever joins. */
  @Test
  void aCallbackIsNoPartOfTheBatchOfAThreadThatJoins() {
    for (int round = 0; round < 10; round++) {
      int[] own = {0};
      CompletableFuture<Void> call = sums.lateAsync(a, new int[1], 0);
      CompletableFuture<Integer> seen =
          call.thenApply(
              none -> {
                sums.bump(own, 1, 1);
                return own[0];
              });
      CompletableFuture<Void> slow = call.thenRun(() -> LockSupport.parkNanos(20_000_000));

      device.batch(call::join);

      assertThat(seen.join()).isOne();
      slow.join();
    }
  }

  @Test
  void aLongProfiledBatchGivesUpItsRecordsAsItGoesAndLosesNoStep() {
    var program = io.kernelbind.Program.of(Everyday.class).profiled();
    try (Everyday kernels = device.bind(Everyday.class, program)) {
      int[] early = {3};
      int[] late = {1};
      device.batch(
          () -> {
            kernels.square(Everyday.ONE, early);
            for (int i = 0; i < 2500; i++) {
              kernels.square(Everyday.ONE, late);
            }
            assertThat(kernels.profile().calls()).isGreaterThan(2000);
          });
      assertThat(early).containsExactly(9);
      assertThat(kernels.profile().calls()).isEqualTo(2501);
      assertThat(kernels.profile().latest().stream().flatMap(call -> call.events().stream()))
          .filteredOn(event -> event.kind() == io.kernelbind.Profile.Event.Kind.DOWNLOAD)
          .hasSize(2);
    }
  }

  @Test
  void aCallbackSeesItsResultInAnArrayThatTheBatchHasUsed() {
    var ready = new CompletableFuture<Void>();
    CompletableFuture<Integer> seen =
        ready.thenApply(
            none -> {
              sums.bump(b, 1, 1);
              return b[0];
            });
    device.batch(
        () -> {
          sums.bump(b, 1, 1);
          ready.complete(null);
        });
    assertThat(seen.join()).isEqualTo(2);
  }
}
