package io.kernelbind.tests.java;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kernelbind.Atomics;
import io.kernelbind.BuildException;
import io.kernelbind.Device;
import io.kernelbind.Item;
import io.kernelbind.KernelMethod;
import io.kernelbind.Kernels;
import io.kernelbind.Parallel;
import io.kernelbind.Profile;
import io.kernelbind.Program;
import io.kernelbind.Range;
import io.kernelbind.testing.Jvm;
import io.kernelbind.testing.Threads;
import io.kernelbind.testing.Witnessed;
import java.time.Duration;
import java.util.Arrays;
import java.util.ConcurrentModificationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** As in a parallel stream, other threads may write the elements that a kernel does not. */
@Witnessed
class SharedArraysTest {
  private static final int CALLS = 5;

  private static CompletableFuture<Void> elsewhere(Runnable work) {
    return CompletableFuture.runAsync(work, task -> new Thread(task).start());
  }

  /** Makes the call several times while another thread repeats a step. Gives how often that ran. */
  private static int beside(Runnable step, Runnable call) {
    var steps = new AtomicInteger();
    var isOver = new AtomicBoolean();
    CompletableFuture<Void> other =
        elsewhere(
            () -> {
              for (; !isOver.get(); steps.incrementAndGet()) {
                step.run();
                Thread.onSpinWait();
              }
            });
    try {
      IntStream.range(0, CALLS).forEach(unused -> call.run());
    } finally {
      isOver.set(true);
      other.join();
    }
    return steps.get();
  }

  static void loseNothing(Parallel parallel, int half) {
    int[] x = new int[2 * half + 1];
    int steps = beside(() -> x[2 * half]++, () -> parallel.forEach(half, i -> x[i + 1] += i));
    assertThat(x).startsWith(0, 0, CALLS).endsWith(0, steps);
    assertThat(x[half]).isEqualTo(CALLS * (half - 1));

    double[] y = new double[2 * half];
    steps = beside(() -> y[half + 1]++, () -> parallel.forEach(half, i -> y[2 * i] += i));
    assertThat(y).startsWith(0, 0, CALLS, 0).endsWith(CALLS * (half - 1), 0);
    assertThat(y[half + 1]).isEqualTo(steps);

    long[][] rows = new long[2][half];
    double[][] jagged = {new double[half + 1], {}};
    steps =
        beside(
            () -> jagged[0][half] = (double) ++rows[0][1],
            () -> parallel.forEach(half, i -> rows[i % 2][i] += (long) ++jagged[0][i]));
    assertThat(rows[0]).startsWith(15, steps, 15);
    assertThat(rows[1]).endsWith(0, 15);
    assertThat(jagged[0]).endsWith(CALLS, steps);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "shared", "mapped", "staged", "chunked", "registered"})
  void aCallLosesNothingInAnyWayOfTransfer(String way) {
    System.setProperty("kernelbind.transfer", way);
    try (Parallel parallel = Parallel.on(Device.best())) {
      loseNothing(parallel, 64);
      loseNothing(parallel, 1 << 16);
      batchesLoseNothing(parallel);
    } finally {
      System.clearProperty("kernelbind.transfer");
    }
  }

  @Test
  void norOnAnIsolatedDevice() {
    Device device = Device.best().isolated(Duration.ofSeconds(60));
    try (Parallel parallel = Parallel.on(device)) {
      loseNothing(parallel, 64);
      loseNothing(parallel, 1 << 16);
      batchesLoseNothing(parallel);
    } finally {
      device.trim();
    }
  }

  @Test
  void norUnderRealPinsOrInPieces() {
    Jvm.of(Pinned.class).uncheckedJni().succeed();
  }

  static class Pinned {
    public static void main(String[] args) {
      for (String way : new String[] {"", "registered"}) {
        System.setProperty("kernelbind.transfer", way);
        try (Parallel parallel = Parallel.on(Device.best())) {
          Device.best().setMemoryBudget(1 << 30);
          loseNothing(parallel, 1 << 18);
          batchesLoseNothing(parallel);
          Device.best().setMemoryBudget(1 << 20);
          short[] x = new short[1 << 21];
          Runnable even = () -> parallel.forEach(x.length / 2, i -> x[2 * i] += (short) 1);
          int steps = beside(() -> x[1_000_001]++, even);
          assertThat(x[1_000_001]).isEqualTo((short) steps);
          assertThat(IntStream.range(0, x.length / 2).filter(i -> x[2 * i] != CALLS)).isEmpty();
        }
      }
    }
  }

  static void batchesLoseNothing(Parallel parallel) {
    int[] x = new int[8];
    boolean[] flags = new boolean[8];
    boolean[][] grid = new boolean[2][4];
    Consumer<Integer> half =
        own ->
            parallel.forEach(
                4,
                i -> {
                  x[4 * own + i] += own + 1;
                  flags[2 * i + own] = grid[own][i] = i > 0;
                });
    parallel.batch(
        () -> {
          // They are on the device before it is known that they will be written.
          int[] seen = new int[1];
          parallel.forEach(1, i -> seen[i] = x[i] + (flags[i] ? 1 : 0));
          half.accept(0);
          elsewhere(() -> parallel.batch(() -> half.accept(1))).join();
          half.accept(0);
        });
    assertThat(x).containsOnly(2);
    assertThat(flags).containsExactly(false, false, true, true, true, true, true, true);
    assertThat(grid)
        .isDeepEqualTo(new boolean[][] {{false, true, true, true}, {false, true, true, true}});
  }

  @Test
  void onlyASpanWithoutGapsComesBackAsItIs() {
    int[] x = new int[24];
    try (Parallel parallel = Parallel.on(Device.best())) {
      BiConsumer<Long, Runnable> moves =
          (up, call) -> {
            Arrays.fill(x, -1);
            call.run();
            Profile.Call latest = parallel.profile().latest().stream().reduce((a, b) -> b).get();
            assertThat(latest.bytesUp()).isEqualTo(up);
          };
      moves.accept(0L, () -> parallel.forEach(2, 3, 4, (u, v, w) -> x[(w * 3 + v) * 2 + u] = u));
      moves.accept(0L, () -> parallel.forEach(6, 4, (u, v) -> x[23 - u * 4 - v] = u));
      // As many items as elements, from the first to the last, and yet some are left out.
      int[] y = new int[9];
      Arrays.fill(y, -1);
      parallel.forEach(3, 3, (u, v) -> y[2 * u + 2 * v] = 1);
      assertThat(y).containsExactly(1, -1, 1, -1, 1, -1, 1, -1, 1);
      parallel.forEach(5, i -> x[i + 7] = 1);
      assertThat(parallel.profile().latest())
          .last()
          .extracting(Profile.Call::bytesDown)
          .isEqualTo(20L);
    }
  }

  record Point(int x, int y) {}

  static final class Records {
    @KernelMethod
    static void first(Point[] points) {
      points[Item.globalId(0)] = new Point(1, 2);
    }
  }

  @Test
  void aRecordThatIsNotReplacedStaysWhatItIs() {
    Point[] points = {new Point(0, 0), new Point(0, 0)};
    var replacement = new Point(3, 4);
    try (Kernels kernels = Device.best().load(Program.java(Records.class))) {
      Device.best()
          .batch(
              () -> {
                kernels.kernel("first").call(Range.of(1), (Object) points);
                elsewhere(() -> points[1] = replacement).join();
              });
    }
    assertThat(points[0]).isEqualTo(new Point(1, 2));
    assertThat(points[1]).isSameAs(replacement);
  }

  record Counted(int value) {
    static final AtomicInteger MADE = new AtomicInteger();

    Counted {
      count();
    }

    static void count() {
      MADE.incrementAndGet();
    }
  }

  @Test
  void aConstructorWithAnEffectIsNotRunTwice() {
    Counted[] all = new Counted[4];
    try (Parallel parallel = Parallel.on(Device.best())) {
      assertThatThrownBy(() -> parallel.forEach(4, i -> all[i] = new Counted(i)))
          .isInstanceOf(BuildException.class)
          .hasMessageContaining("use no static object");
    }
    assertThat(Counted.MADE).hasValue(0);
  }

  @Test
  void anAtomicArrayLosesNoCountInSilence() {
    var counts = new AtomicIntegerArray(1);
    int[] tickets = new int[1];
    var taken = new AtomicInteger();
    try (Parallel parallel = Parallel.on(Device.best())) {
      int steps =
          beside(
              () -> counts.incrementAndGet(0),
              () -> {
                try {
                  parallel.forEach(1, i -> tickets[i] = counts.incrementAndGet(0));
                  taken.incrementAndGet();
                } catch (ConcurrentModificationException e) {
                  assertThat(e).hasMessageContaining("atomic number");
                }
              });
      assertThat(counts.get(0)).isEqualTo(steps + taken.get());
    }
  }

  @Test
  void batchesOnSeveralThreadsLoseNoCount() throws InterruptedException {
    int[] counts = new int[2];
    try (Parallel parallel = Parallel.on(Device.best())) {
      Threads.run(
          4,
          thread -> {
            int[] seen = new int[1];
            for (int round = 0; round < 30; round++) {
              parallel.batch(
                  () -> {
                    parallel.forEach(1, i -> seen[i] = counts[0]);
                    parallel.forEach(64, i -> Atomics.add(counts, i & 1, 1));
                  });
            }
          });
    }
    assertThat(counts).containsOnly(4 * 30 * 32);
  }

  @Test
  void plainJavaIsToldThatADeviceWouldUndoItsChange() {
    int[] counts = new int[1];
    var told = new AtomicBoolean();
    try (Parallel parallel = Parallel.on(Device.best())) {
      beside(
          () -> {
            try {
              Atomics.add(counts, 0, 1);
            } catch (ConcurrentModificationException e) {
              told.set(true);
            }
          },
          () -> parallel.forEach(64, i -> Atomics.add(counts, 0, 1)));
    }
    assertThat(told).isTrue();
  }
}
