package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.DeviceException;
import io.kernelbind.Scope;
import io.kernelbind.testing.Await;
import io.kernelbind.testing.Threads;
import io.kernelbind.testing.Witnessed;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tasks that each fit in the budget take turns. */
@Witnessed
class MemoryTurnsTest {
  private static final int MIB = (1 << 20) / Integer.BYTES;

  private final Device device = Device.best();

  @BeforeEach
  void setTheBudget() {
    System.setProperty("kernelbind.memory", "10m");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 4})
  void batchesThatTakeTheirMemoryInSteps(int steps) throws InterruptedException {
    takeInSteps(steps);
  }

  @Test
  void theirStagingMemoryIsInNobodysWay() throws InterruptedException {
    System.setProperty("kernelbind.transfer", "staged");
    for (int round = 0; round < 8; round++) {
      takeInSteps(4);
    }
  }

  @Test
  void batchesThatPauseBetweenTheirStepsInAScopeOfTheirSize() throws InterruptedException {
    try (Everyday kernels = Everyday.bind()) {
      kernels.squareOf(1);
      Threads.run(
          6,
          number -> {
            int[][] arrays = new int[2][2 * MIB];
            arrays[1][0] = number;
            try (Scope unused = device.scope(4 << 20)) {
              device.batch(
                  () -> {
                    kernels.square(Everyday.ONE, arrays[0]);
                    Await.within(Duration.ofMillis(300), () -> false);
                    kernels.square(Everyday.ONE, arrays[1]);
                  });
            }
            assertThat(arrays[1][0]).isEqualTo(number * number);
          });
    }
  }

  private void takeInSteps(int steps) throws InterruptedException {
    try (Everyday kernels = Everyday.bind()) {
      kernels.squareOf(1);
      Threads.run(
          8,
          number -> {
            for (int task = 0; task < 5; task++) {
              int[][] arrays = new int[steps][4 * MIB / steps];
              device.batch(
                  () -> {
                    for (int[] array : arrays) {
                      array[0] = number;
                      kernels.square(Everyday.ONE, array);
                    }
                  });
              assertThat(arrays[steps - 1][0]).isEqualTo(number * number);
            }
          });
    }
  }

  @Test
  void tasksThatAllocate() throws InterruptedException {
    Threads.run(
        8,
        number -> {
          for (int task = 0; task < 5; task++) {
            try (DeviceArray<int[]> a = device.allocate(int[].class, 2 * MIB);
                DeviceArray<int[]> b = device.allocate(int[].class, 2 * MIB)) {
              a.fill(number);
              a.copyTo(b);
              assertThat(b.slice(0, 1).read()).containsExactly(number);
            }
          }
        });
    assertThat(device.memoryAvailable()).isEqualTo(10 << 20);
  }

  @Test
  void ofTwoThatWouldWaitForEachOtherOneIsRefusedAndTheOtherGoesOn() throws InterruptedException {
    System.setProperty("kernelbind.patience", "1");
    var bothHold = new Phaser(2);
    var refused = new AtomicInteger();
    Threads.run(
        2,
        number -> {
          try (var unused = device.allocate(int[].class, 4 * MIB)) {
            bothHold.arriveAndAwaitAdvance();
            device.allocate(int[].class, 4 * MIB).dispose();
          } catch (DeviceException e) {
            refused.incrementAndGet();
          }
        });
    assertThat(refused).hasValue(1);
  }

  @Test
  void aThreadIsRefusedIfTheHolderIsWaitingForIt() {
    System.setProperty("kernelbind.patience", "1");
    try (var unused = device.allocate(int[].class, 8 * MIB)) {
      assertThat(device.memoryBudget()).isEqualTo(10 << 20);
      assertThat(device.memoryAvailable()).isEqualTo(2 << 20);
      var other =
          CompletableFuture.runAsync(
              () -> device.allocate(int[].class, 4 * MIB), Meanwhile::startDaemon);
      assertThatThrownBy(other::join).hasCauseInstanceOf(DeviceException.class);
    }
  }
}
