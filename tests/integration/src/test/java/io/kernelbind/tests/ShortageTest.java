package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.DeviceException;
import io.kernelbind.Reduce;
import io.kernelbind.Scope;
import io.kernelbind.algorithms.Algorithms;
import io.kernelbind.testing.Await;
import io.kernelbind.testing.Jvm;
import io.kernelbind.testing.Witnessed;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One thread's lack of memory ends in time, and is nobody else's trouble. */
@Witnessed
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ShortageTest {
  private static final int MIB = 1 << 20;

  /** So long that whatever waits it out meets the time limit. */
  private static final String NEVER = "1000";

  private final Device device = Device.best();

  @BeforeEach
  void setTheBudget() {
    System.setProperty("kernelbind.memory", "10m");
    System.setProperty("kernelbind.patience", NEVER);
  }

  private DeviceArray<byte[]> allocate(int mebibytes) {
    return device.allocate(byte[].class, mebibytes * MIB);
  }

  private static void assertShort(Runnable request) {
    assertThatThrownBy(request::run)
        .isInstanceOfSatisfying(DeviceException.class, e -> assertThat(e.isOutOfMemory()).isTrue());
  }

  /** Starts a request, and returns once that is in line. */
  private static CompletableFuture<Void> inLine(Runnable request) {
    var asker = new CompletableFuture<Thread>();
    Runnable ask =
        () -> {
          asker.complete(Thread.currentThread());
          request.run();
        };
    var asked = CompletableFuture.runAsync(ask, Meanwhile::startDaemon);
    Await.until("it is in line", () -> asker.join().getState() == Thread.State.TIMED_WAITING);
    return asked;
  }

  @Test
  void whatCanNeverFitIsRefusedAtOnce() {
    assertShort(() -> allocate(11));
    assertShort(() -> device.scope(11 * MIB));
  }

  @Test
  void aRequestEndsAlthoughOthersGoOnFreeingMemory() {
    System.setProperty("kernelbind.patience", "0.5");
    try (var unused = allocate(8);
        var unusedToo = new Meanwhile(() -> device.allocate(byte[].class, 64).dispose())) {
      assertShort(() -> allocate(4));
    }
  }

  @Test
  void workThatHasRoomPassesARequestThatHasNoneAndAnyThreadMayMakeRoom() {
    DeviceArray<byte[]> held = allocate(8);
    CompletableFuture<Void> large = inLine(() -> allocate(4).dispose());
    WithSums.elsewhere(() -> allocate(1).dispose());
    assertThat(large).isNotDone();
    WithSums.elsewhere(held::dispose);
    large.join();
  }

  @Test
  void anIdleBatchHoldsUpNobodyWhoHasRoom() {
    try (Everyday kernels = Everyday.bind()) {
      device.batch(
          () -> {
            kernels.square(Everyday.ONE, new int[6 * MIB / 4]);
            WithSums.elsewhere(() -> allocate(3).dispose());
          });
    }
  }

  @Test
  void aScopeKeepsItsBytesForItsThreadUntilItIsClosed() {
    CompletableFuture<Void> other;
    try (Scope scope = device.scope(8 * MIB)) {
      WithSums.elsewhere(() -> assertThat(device.memoryAvailable()).isEqualTo(2 * MIB));
      other = inLine(() -> allocate(4).dispose());
      scope.allocate(byte[].class, 4 * MIB);
      allocate(4).dispose();
      assertThat(other).isNotDone();
    }
    other.join();
    assertThat(device.memoryAvailable()).isEqualTo(10 * MIB);
  }

  @Test
  void theScopesOfWorkInAReserveComeOutOfIt() {
    System.setProperty("kernelbind.patience", "0");
    DeviceArray<byte[]> outliving =
        device.withReserve(
            8 * MIB,
            () -> {
              WithSums.elsewhere(() -> assertThat(device.memoryAvailable()).isEqualTo(2 * MIB));
              try (Scope first = device.scope(4 * MIB);
                  Scope second = device.scope(4 * MIB)) {
                WithSums.elsewhere(() -> assertThat(device.memoryAvailable()).isEqualTo(2 * MIB));
                first.allocate(byte[].class, 4 * MIB);
                second.allocate(byte[].class, 2 * MIB);
                return allocate(2);
              }
            });
    assertThat(device.memoryAvailable()).isEqualTo(8 * MIB);
    outliving.dispose();
    device.withReserve(8 * MIB, () -> device.scope(9 * MIB)).close();
    assertThat(device.memoryAvailable()).isEqualTo(10 * MIB);
  }

  @Test
  void eachOfAThreadsScopesHasBytesOfItsOwn() {
    try (Scope first = device.scope(4 * MIB);
        Scope second = device.scope(4 * MIB)) {
      WithSums.elsewhere(() -> assertThat(device.memoryAvailable()).isEqualTo(2 * MIB));
      second.allocate(byte[].class, 4 * MIB);
      first.allocate(byte[].class, 4 * MIB);
    }
  }

  @Test
  void codeCanSetABudget() {
    assertThat(Jvm.of(OwnBudget.class).property("kernelbind.memory", "1g").succeed()).isEmpty();
    allocate(1).dispose(); // The witness must see a call.
  }

  static class OwnBudget {
    public static void main(String[] args) {
      Device.best().setMemoryBudget(MIB);
      Device.best().allocate(byte[].class, MIB).dispose();
      assertShort(() -> Device.best().allocate(byte[].class, MIB + 1));
    }
  }

  @Test
  void whatIsDisposedOfInABatchServesItsLaterCommands() {
    int[] values = new Random(1).ints(MIB / 4).toArray();
    try (Algorithms algorithms = Algorithms.on(device);
        DeviceArray<int[]> x = device.upload(values)) {
      device.batch(
          () -> {
            for (int i = 0; i < 12; i++) {
              algorithms.sort(x);
              try (var scratch = allocate(5)) {
                scratch.fill((byte) 1);
              }
            }
          });
      Arrays.sort(values);
      assertThat(x.read()).isEqualTo(values);
    }
  }

  interface Summer extends Binding {
    @Reduce("x -> x")
    CompletableFuture<Long> sum(int[] x);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 6, 12, 40})
  void aBackgroundExpressionHasTakenItsInputsWhateverTheirSize(int mebibytes) {
    try (Summer summer = device.bind(Summer.class)) {
      int[] x = new int[mebibytes * MIB / 4];
      Arrays.fill(x, 1);
      CompletableFuture<Long> sum = summer.sum(x);
      Arrays.fill(x, 0);
      assertThat(sum.join()).isEqualTo(x.length);
    }
  }
}
