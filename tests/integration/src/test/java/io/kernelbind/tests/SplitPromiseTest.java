package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.kernelbind.Arg;
import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.KernelbindException;
import io.kernelbind.Out;
import io.kernelbind.Over;
import io.kernelbind.Range;
import io.kernelbind.Scope;
import io.kernelbind.Source;
import io.kernelbind.Split;
import io.kernelbind.testing.Drivers;
import io.kernelbind.testing.Jvm;
import io.kernelbind.testing.Scale;
import io.kernelbind.testing.Witness;
import io.kernelbind.testing.Witnessed;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Whether or not its marks are right, a call gives the whole call's result or says what the kernel
 * has touched. No kernel here leaves its whole arrays.
 */
@Witnessed
class SplitPromiseTest {
  static final String SOURCE =
      """
      long at(long i, int wraps) {
        long n = get_global_size(0);
        return wraps ? (i + n) % n : clamp(i, 0L, n - 1);
      }
      kernel void reach(global const int* x, global int* y, int back, int ahead, int wraps) {
        long i = get_global_id(0);
        y[i] += 3 * x[at(i - back, wraps)] + x[at(i + ahead, wraps)];
      }
      kernel void scatter(global const int* x, global int* y, int by) {
        y[at(get_global_id(0) + by, 1)] = x[get_global_id(0)];
      }
      kernel void rows(global const int* starts, global const int* values, global int* y) {
        long i = get_global_id(0);
        for (int j = starts[i]; j < starts[at(i + 1, 0)]; j++) y[i] += values[j];
      }
      kernel void draw(global int* y, global int* next) { y[get_global_id(0)] += atomic_inc(next); }
      kernel void inside(global const int* x, global int* y, int radius) {
        size_t i = get_global_offset(0) + get_group_id(0) * get_local_size(0) + get_local_id(0);
        y[i] = x[get_global_id(0) - radius] + 3 * x[i + radius] + get_global_size(0);
      }
      kernel void plane(global const int* x, global int* y) {
        size_t w = get_global_size(0) + 2, i = get_global_id(1) * w + get_global_id(0);
        y[i] = x[i - w] + 3 * x[i + w] + x[i + 1];
      }
      kernel void valid(global const int* x, global int* y) {
        y[get_global_id(0)] = x[get_global_id(0)] + 3 * x[get_global_id(0) + 2];
      }
      """;

  @Source(SOURCE)
  interface Stencils extends Binding {
    void reach(Range range, Object x, Object y, int back, int ahead, int wraps);

    void scatter(@Over @Split int[] x, @Split @Out int[] y, int by);

    void rows(@Over @Split int[] starts, int[] values, @Split @Out int[] y);

    void draw(@Over @Split int[] y, DeviceArray<int[]> next);

    void inside(Range range, @Split(haloFrom = "radius") int[] x, @Split @Out int[] y, int radius);

    void plane(Range range, @Split(halo = 1) int[] x, @Split @Out int[] y);

    void valid(@Split(halo = 1) int[] x, @Over @Split @Out int[] y);
  }

  private static final int N = 1 << 17;

  private final Scope scope = Device.best().scope();
  private final int[] x = new Random(1).ints(N).toArray();
  private final int[] y = new int[N];

  @AfterEach
  void close() {
    scope.close();
  }

  private Stencils bind(String budget) {
    return bind(scope, budget, "staged");
  }

  private static Stencils bind(Scope scope, String budget, String way) {
    System.setProperty("kernelbind.memory", budget);
    System.setProperty("kernelbind.transfer", way);
    return scope.bind(Stencils.class);
  }

  private static void reach(
      Stencils it, int[] x, int[] y, int halo, int back, int ahead, int wraps) {
    it.reach(Range.of(y.length), Arg.split(x, halo), Arg.split(y), back, ahead, wraps);
  }

  private static int[] reached(int[] x, int n, int back, int ahead, int wraps) {
    return IntStream.range(0, n)
        .map(i -> 3 * x[at(i - back, n, wraps)] + x[at(i + ahead, n, wraps)])
        .toArray();
  }

  private static int at(int i, int n, int wraps) {
    return wraps == 1 ? (i + n) % n : Math.max(0, Math.min(i, n - 1));
  }

  private static long launchesOf(Runnable call) {
    long before = Witness.count("calls.clEnqueueNDRangeKernel");
    call.run();
    return Witness.count("calls.clEnqueueNDRangeKernel") - before;
  }

  @Test
  void anyCallGivesTheWholeResultOrThrowsAndNoRightPromiseIsRefused() {
    AnyCalls.check(Scale.of(40, 400));
  }

  @Test
  void theSameHoldsOnTheWaysOfAGpu() {
    assumeTrue(Drivers.isPocl(Device.best()));
    Jvm.of(AnyCalls.class).witness("gpu;nv_buffers").succeed();
  }

  @Test
  void beyondTheLargestAllocationACpuTriesTheMarksAndAGpuRefuses() {
    assumeTrue(Drivers.isPocl(Device.best()));
    assertThat(Jvm.of(TooLong.class).witness("allocation=300000").succeed())
        .contains("right: ran", "wrong: Stencils.reach: the kernel reach read outside 'x'");
    assertThat(Jvm.of(TooLong.class).witness("gpu;nv_buffers;allocation=300000").succeed())
        .contains("make several calls on parts of the data")
        .doesNotContain(": ran");
  }

  static class TooLong {
    public static void main(String[] args) {
      for (int wraps = 0; wraps < 2; wraps++) {
        System.out.print(wraps == 0 ? "right: " : "wrong: ");
        try (Scope scope = Device.best().scope()) {
          int[] x = WithSums.count(1, N);
          int[] y = new int[N];
          reach(bind(scope, "", "staged"), x, y, 1, 1, 1, wraps);
          assertThat(y).isEqualTo(reached(x, N, 1, 1, wraps));
          System.out.println("ran");
        } catch (KernelbindException | IllegalArgumentException e) {
          System.out.println(e.getMessage());
        }
      }
      Witness.assertClean();
    }
  }

  static class AnyCalls {
    public static void main(String[] args) {
      check(30);
      Witness.assertClean();
    }

    static void check(int seeds) {
      int refused = 0;
      for (int seed = 0; seed < seeds; seed++) {
        var random = new Random(new Random(seed).nextLong());
        int n = 64 * (300 + random.nextInt(1500));
        int[] reaches = {0, 0, 1, 1, 2, 1 + random.nextInt(40), n / 2};
        int back = reaches[random.nextInt(reaches.length)];
        int ahead = reaches[random.nextInt(reaches.length)];
        int most = Math.max(back, ahead);
        int halo = Math.max(0, Math.min(most, 40) + random.nextInt(3) - 1);
        int wraps = random.nextInt(5) / 4;
        int longer = 1 + random.nextInt(8) / 7;
        int[] x =
            random.nextInt(4) == 0 ? new int[longer * n] : random.ints((long) longer * n).toArray();
        int[] y = new int[n];
        String budget = String.valueOf(8 * n / (2 + random.nextInt(8)));
        boolean isRight = longer == 1 && most <= (wraps == 1 ? 0 : halo);
        try (Scope scope = Device.best().scope()) {
          Stencils stencils = bind(scope, budget, random.nextBoolean() ? "staged" : "shared");
          reach(stencils, x, y, halo, back, ahead, wraps);
          assertThat(isRight).as("seed %s is let through", seed).isTrue();
          assertThat(y).as("seed %s", seed).isEqualTo(reached(x, n, back, ahead, wraps));
        } catch (KernelbindException e) {
          assertThat(isRight).as("seed %s: %s", seed, e).isFalse();
          assertThat(e).hasMessageContaining("read outside 'x'");
          assertThat(y).isEqualTo(new int[n]);
          refused++;
        }
      }
      assertThat(refused).isBetween(seeds / 5, seeds * 4 / 5);
    }
  }

  @ParameterizedTest
  @CsvSource({"2, 0", "1, 1"})
  void aBrokenPromiseRunsWholeWhereThatFits(int back, int wraps) {
    Stencils stencils = bind("");
    int n = 3 << 20;
    int[] large = WithSums.count(1, n);
    int[] out = new int[n];
    reach(stencils, large, out, 1, back, 1, wraps);
    assertThat(out).isEqualTo(reached(large, n, back, 1, wraps));
    assertThat(launchesOf(() -> reach(stencils, large, out, 1, back, 1, wraps))).isOne();
    // Nor is it tried again and again for a number that keeps changing.
    IntStream.range(2, 5).forEach(ahead -> reach(stencils, large, out, 1, back, ahead, wraps));
    assertThat(launchesOf(() -> reach(stencils, large, out, 1, back, 5, wraps))).isOne();
  }

  @Test
  void theErrorSaysWhatTheKernelTouches() {
    Stencils stencils = bind("200k");
    assertThatThrownBy(() -> reach(stencils, x, y, 1, 0, 5, 0))
        .hasMessageContainingAll("kernel reach read outside 'x'", "element 1028 ", "0 to 1024;");
    assertThatThrownBy(() -> reach(stencils, x, y, 1, 1, 1, 1))
        .hasMessageContaining("as far as element " + (N - 1));
    assertThatThrownBy(() -> stencils.scatter(x, y, N / 2))
        .hasMessageContainingAll("wrote outside 'y'", "element " + N / 2, "steps 0 to 1023");
    assertThat(y).containsOnly(0);
  }

  @Test
  void aStrayIndexIsFoundBeforeItLeadsAstray() {
    int[] starts = IntStream.range(0, N).map(i -> i / 1024).toArray();
    assertThatThrownBy(() -> bind("200k").rows(starts, WithSums.count(1, 128), y))
        .hasMessageContaining("read outside 'starts'");
  }

  @Source(
      """
      kernel void heads(global const int* x, global int* y) {
        size_t i = get_global_id(0);
        y[i] = i == 0 || x[i] != x[i - 1];
      }
      kernel void sums(global const int* starts, global const int* values, global int* y) {
        size_t i = get_global_id(0), next = min(i + 1, get_global_size(0) - 1);
        for (int j = starts[i]; j < starts[next]; j++) y[i] += values[j];
      }
      """)
  interface Runs extends Binding {
    void heads(@Over @Split int[] x, @Split @Out int[] y);

    void sums(@Over @Split int[] starts, int[] values, @Split @Out int[] y);
  }

  @Test
  void aNeighbourThatIsOnlyComparedOrOnlyEndsALoopIsFound() {
    System.setProperty("kernelbind.transfer", "staged");
    System.setProperty("kernelbind.memory", "200k");
    Runs runs = scope.bind(Runs.class);
    int[] steps = IntStream.range(0, N).map(i -> 100 + i / 1000).toArray();
    assertThatThrownBy(() -> runs.heads(steps, y)).hasMessageContaining("read outside 'x'");
    assertThatThrownBy(() -> runs.sums(steps, WithSums.count(1, 300), y))
        .hasMessageContaining("read outside 'starts'");
  }

  @ParameterizedTest
  @ValueSource(ints = {4, 1000, N})
  void checkedModeReportsAReadBeyondAHaloAtAnySize(int n) {
    assumeTrue(n > 256 || Drivers.isPocl(Device.best()), "one work-group is one piece");
    System.setProperty("kernelbind.check", "true");
    Stencils stencils = bind("");
    assertThatThrownBy(() -> reach(stencils, new int[n], new int[n], 1, 2, 0, 0))
        .hasMessageContaining("read outside 'x'");
    assertThatThrownBy(() -> reach(stencils, new int[n], new int[n], 1, 1, 1, 1))
        .hasMessageContaining("read outside 'x'");
    reach(stencils, new int[n], new int[n], 2, 2, 1, 0);
  }

  @Test
  void aTrialLeavesNoTraceAndTakesAtomicsCalmly() {
    Stencils stencils = bind("200k");
    DeviceArray<int[]> next = scope.allocate(int[].class, 1);
    stencils.draw(y, next);
    assertThat(next.read()).containsExactly(N);
    assertThat(IntStream.of(y).sorted().toArray()).isEqualTo(WithSums.count(0, N));
  }

  @Source(
      """
      kernel void tell(global int* y) {
        if (get_global_id(0) == 0) printf("told %d\\n", ++y[0]);
      }
      """)
  interface Teller extends Binding {
    void tell(@Over @Split int[] y);
  }

  static class Tells {
    public static void main(String[] args) {
      try (Teller teller = Device.best().bind(Teller.class)) {
        teller.tell(new int[N]);
      }
    }
  }

  @Test
  void aTrialPrintsNothing() {
    Jvm jvm = Jvm.of(Tells.class).property("kernelbind.transfer", "staged");
    assertThat(jvm.property("kernelbind.memory", "200k").succeed()).containsOnlyOnce("told 1");
  }

  @Test
  void trustLastsUntilANumberChanges() {
    Stencils stencils = bind("200k");
    Runnable call = () -> reach(stencils, x, y, 7, 7, 6, 0);
    long tried = launchesOf(call);
    assertThat(launchesOf(call)).isLessThan(tried).isEqualTo(launchesOf(call));
    assertThatThrownBy(() -> reach(stencils, x, y, 7, 8, 6, 0)).hasMessageContaining("'x'");
  }

  @Source(
      """
      kernel void step(global const int* x, global int* y, int time) {
        y[get_global_id(0)] = x[min(get_global_id(0) + time / 100, get_global_size(0) - 1)] + time;
      }
      """)
  interface Stepper extends Binding {
    void step(@Over @Split int[] x, @Split @Out int[] y, int time);
  }

  @Test
  void aNumberThatAlwaysChangesIsNeitherTriedAtLengthNorTrusted() {
    System.setProperty("kernelbind.transfer", "staged");
    Stepper roomy = scope.bind(Stepper.class);
    int[] large = new int[3 << 20];
    int[] out = new int[large.length];
    IntStream.range(0, 8).forEach(time -> roomy.step(large, out, time));
    assertThat(launchesOf(() -> roomy.step(large, out, 8))).isOne();
    roomy.dispose();
    System.setProperty("kernelbind.memory", "200k");
    Stepper tight = scope.bind(Stepper.class);
    IntStream.range(90, 100).forEach(time -> tight.step(x, y, time));
    assertThatThrownBy(() -> tight.step(x, y, 100)).hasMessageContaining("read outside 'x'");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 32})
  void aParameterGivesTheHaloOfARangeOverTheInside(int radius) {
    int steps = 64 * 2000;
    int[] in = new Random(radius).ints(steps + 2 * radius).toArray();
    int[] out = in.clone();
    bind("200k").inside(Range.of(steps).local(64).offset(radius), in, out, radius);
    assertThat(out)
        .isEqualTo(
            IntStream.range(0, in.length)
                .map(
                    i ->
                        i < radius || i >= steps + radius
                            ? 0
                            : in[i - radius] + 3 * in[i + radius] + steps)
                .toArray());
  }

  @Test
  void theInsideOfAPlaneAndAnInputThatHoldsItsHalo() {
    Stencils stencils = bind("200k");
    int[] whole = new int[N];
    Range inside = Range.of(254, 510).offset(1, 1);
    stencils.plane(inside, x, y);
    int[] shorter = new int[N - 2];
    stencils.valid(x, shorter);
    stencils.dispose();
    bind("").plane(inside, x, whole);
    assertThat(y).isEqualTo(whole);
    assertThat(shorter)
        .isEqualTo(IntStream.range(0, N - 2).map(i -> x[i] + 3 * x[i + 2]).toArray());
  }

  @Source(SOURCE)
  interface Misnamed extends Binding {
    void inside(Range range, @Split(haloFrom = "y") int[] x, @Split @Out int[] y, int radius);
  }

  @Test
  void aHaloComesOnlyFromAnIntegerThatIsNotNegative() {
    assertThatThrownBy(() -> scope.bind(Misnamed.class)).hasMessageContaining("halo is from 'y'");
    WithSums.assertRefused(() -> bind("").inside(Range.of(N), x, y, -1), "'radius'", "-1");
  }
}
