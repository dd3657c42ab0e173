package io.kernelbind.tests.java;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.kernelbind.Device;
import io.kernelbind.Item;
import io.kernelbind.Kept;
import io.kernelbind.Parallel;
import io.kernelbind.Profile;
import io.kernelbind.Range;
import io.kernelbind.testing.Budgets;
import io.kernelbind.testing.Scale;
import io.kernelbind.testing.Witnessed;
import java.util.Arrays;
import java.util.Collections;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Lambdas do the same on the JVM, on a CPU, and in a GPU's shape. */
@Witnessed
class ParallelTest {
  private final Device device = Device.best();

  /** An affine map, whose products do not commute. */
  record Step(long times, long plus) {
    Step then(Step next) {
      return new Step(times * next.times, plus * next.times + next.plus);
    }
  }

  private Parallel open(String where) {
    if (where.equals("jvm")) {
      return Parallel.onJvm();
    }
    System.setProperty("kernelbind.shape", where);
    try {
      return Parallel.on(device);
    } finally {
      System.clearProperty("kernelbind.shape");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"jvm", "cpu", "gpu"})
  void loopsRunEachItemOnce(String where) {
    try (Parallel parallel = open(where)) {
      for (int count : new int[] {0, 1, 1031}) {
        int[] x = new int[count];
        parallel.forEach(count, i -> x[i] += i + count);
        assertThat(x).isEqualTo(IntStream.range(count, 2 * count).toArray());
      }
      int[][] rows = new int[3][5];
      int[] block = new int[30];
      parallel.forEach(5, 3, (x, y) -> rows[y][x] = 10 * y + x);
      parallel.forEach(5, 3, 2, (x, y, z) -> block[(z * 3 + y) * 5 + x] += rows[y][x] + 100 * z);
      assertThatThrownBy(() -> parallel.forEach(7, i -> block[i] = Item.globalSize(0)))
          .hasMessageContaining("forEach(range");
      assertThat(block).startsWith(0, 1, 2, 3, 4, 10).endsWith(114, 120, 121, 122, 123, 124);
      assertThatThrownBy(() -> parallel.forEach(31, i -> block[i]++))
          .isInstanceOf(ArrayIndexOutOfBoundsException.class)
          .hasMessageStartingWith("Index 30 out of bounds for length 30");
    }
  }

  /** On a GPU, one item then does the work of several, unless two arrays are the same. */
  @ParameterizedTest
  @ValueSource(strings = {"cpu", "gpu"})
  void aLongLoopOverKeptArraysRunsEachItemOnce(String where) {
    int count = (1 << 20) + 777;
    int[] x = IntStream.range(0, count + 5).toArray();
    int[] y = new int[x.length];
    try (Parallel parallel = open(where);
        Kept keptX = parallel.keep(x);
        Kept keptY = parallel.keep(y)) {
      for (int[] to : new int[][] {y, x}) {
        parallel.forEach(
            count,
            i -> {
              to[i] += x[i] + 1;
              to[i] += x[i];
            });
      }
      keptX.download();
      keptY.download();
    }
    assertThat(y)
        .isEqualTo(IntStream.range(0, y.length).map(i -> i < count ? 2 * i + 1 : 0).toArray());
    assertThat(x)
        .isEqualTo(IntStream.range(0, x.length).map(i -> i < count ? 4 * i + 2 : i).toArray());
  }

  /** The same holds for a range, if neither its work-groups nor its shape can be seen. */
  @Test
  void aLongRangeOverKeptArraysKeepsItsIdsAndItsGroups() {
    int count = (1 << 20) + 64;
    int[] x = new int[count + 128];
    Range line = Range.of(count).local(64);
    Runnable add = () -> x[Item.globalId(0)] += Item.globalId(0);
    try (Parallel parallel = open("gpu");
        Kept kept = parallel.keep(x)) {
      parallel.forEach(line, add);
      parallel.forEach(line.offset(5), add);
      parallel.forEach(Range.of(count + 1).local(64).roundedUp(), add);
      parallel.forEach(line, () -> x[Item.globalId(0)] += Item.localId(0));
      parallel.forEach(Range.of(1, count), () -> x[Item.globalId(0)] = 7);
      assertThatThrownBy(() -> parallel.forEach(Range.of(count + 1).local(64), add))
          .hasMessageContaining("no multiple of the local size");
      kept.download();
    }
    int[] expected = new int[x.length];
    Arrays.setAll(
        expected,
        i ->
            (i < count ? i + i % 64 : 0)
                + (i >= 5 && i < count + 5 ? i : 0)
                + (i < count + 64 ? i : 0));
    expected[0] = 7;
    assertThat(x).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(strings = {"jvm", "cpu", "gpu"})
  void reductionsKeepTheirOrder(String where) {
    try (Parallel parallel = open(where)) {
      for (int count : new int[] {0, 3, 70_001}) {
        int[] x = IntStream.range(0, count).toArray();
        Step none = new Step(1, 0);
        assertThat(parallel.sum(count, i -> x[i] / 2.0)).isEqualTo(count * (count - 1L) / 4.0);
        assertThat(parallel.sumLong(count, i -> x[i])).isEqualTo(count * (count - 1L) / 2);
        assertThat(parallel.reduce(count, -1, i -> x[i], Math::max)).isEqualTo(count - 1);
        assertThat(parallel.reduce(count, none, i -> new Step(3, x[i]), Step::then))
            .isEqualTo(IntStream.of(x).mapToObj(i -> new Step(3, i)).reduce(none, Step::then));
      }
      assertThatThrownBy(() -> parallel.sumLong(1000, i -> 1 / (i - 777)))
          .isInstanceOf(ArithmeticException.class);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"jvm", "cpu"})
  void workGroupsShareArraysAndNeverHang(String where) {
    int[] x = IntStream.range(0, 16).toArray();
    Range groups = Range.of(16).local(4);
    try (Parallel parallel = open(where)) {
      parallel.forEach(
          groups,
          () -> {
            int[] tile = Item.local(int[].class, 4);
            tile[Item.localId(0)] += x[Item.globalId(0)];
            Item.barrier();
            x[Item.globalId(0)] = tile[3 - Item.localId(0)] + 100 * Item.groupId(0);
          });
      assertThat(x).startsWith(3, 2, 1, 0, 107, 106);
      for (int left : new int[] {0, 2}) {
        Runnable some =
            () -> {
              if (Item.localId(0) != left) {
                Item.barrier();
              }
            };
        Runnable failing =
            () -> {
              Item.barrier();
              x[0] = 1 / (Item.localId(0) - left);
              Item.barrier();
            };
        assertThatThrownBy(() -> parallel.forEach(groups, some))
            .hasMessageContaining("only some items");
        assertThatThrownBy(() -> parallel.forEach(groups, failing))
            .isInstanceOf(ArithmeticException.class);
      }
    }
  }

  @Test
  void aLimitOnTheIdHoldsWhereverItFallsInAWorkGroup() {
    try (Parallel parallel = Parallel.on(device)) {
      for (int limit : new int[] {Integer.MIN_VALUE, 3, 4, 6, 7, 8, 11, Integer.MAX_VALUE}) {
        int[] x = new int[11];
        parallel.forEach(
            Range.of(8).offset(3).local(4),
            () -> x[Item.globalId(0)] = Item.globalId(0) < limit ? 1 : 2);
        assertThat(x)
            .isEqualTo(IntStream.range(0, 11).map(i -> i < 3 ? 0 : i < limit ? 1 : 2).toArray());
      }
    }
  }

  @Test
  void onlyWhatIsNeededTravels() {
    int[] x = new int[1000];
    int[] y = new int[1000];
    Arrays.fill(x, 1);
    try (Parallel parallel = Parallel.on(device)) {
      int line = new Throwable().getStackTrace()[0].getLineNumber();
      parallel.forEach(1000, i -> y[i] = 2 * x[i]);
      parallel.forEach(999, i -> y[i] = 3);
      assertThat(y).startsWith(3).endsWith(3, 2);
      assertThat(parallel.profile().latest())
          .extracting(Profile.Call::bytesUp)
          .containsExactly(4000L, 4000L);
      assertThat(parallel.profile().latest().get(0).kernel())
          .isEqualTo("ParallelTest.onlyWhatIsNeededTravels:" + (line + 1));
    }
  }

  @Test
  void aRangeMayBeEmptyOrRoundedUp() {
    int[] x = new int[1 << 19];
    Runnable mark = () -> x[Item.globalId(0)] = 7;
    Arrays.fill(x, 1);
    try (Parallel parallel = Parallel.on(device)) {
      parallel.forEach(Range.of(x.length, 0), mark);
      assertThat(IntStream.of(x).sum()).isEqualTo(x.length);
      device.setMemoryBudget(1 << 20);
      Range rounded = Range.of(x.length - 5).local(64).roundedUp();
      parallel.forEach(rounded, mark);
      assertThat(IntStream.of(x).sum()).isEqualTo(7 * x.length);
    } finally {
      Budgets.unset(device);
    }
  }

  @Test
  void threadsThatShareAnArrayOrACounterLoseNothing() {
    int[][] rows = new int[4][10];
    int[][] tickets = new int[4][500];
    var next = new AtomicInteger();
    var counts = new AtomicIntegerArray(2);
    try (Parallel parallel = Parallel.on(device)) {
      IntStream.range(0, 4)
          .mapToObj(
              own ->
                  CompletableFuture.runAsync(
                      () -> {
                        for (int round = 0; round < 50; round++) {
                          int first = 10 * round;
                          parallel.forEach(10, i -> rows[own][i] += 1);
                          parallel.forEach(
                              10, i -> tickets[own][first + i] = next.incrementAndGet());
                          parallel.forEach(10, i -> counts.incrementAndGet(0));
                          counts.incrementAndGet(round % 2);
                        }
                      },
                      work -> new Thread(work).start()))
          .toList()
          .forEach(CompletableFuture::join);
    }
    assertThat(Stream.of(rows).flatMapToInt(IntStream::of)).containsOnly(50);
    assertThat(Stream.of(tickets).flatMapToInt(IntStream::of).distinct().count()).isEqualTo(2000);
    assertThat(counts).hasArray(new int[] {2100, 100});
  }

  @Test
  void keptArraysAndBatchesStayOnTheDevice() {
    int[] x = {1, 2, 3};
    int[][] rows = {x, {}};
    try (Parallel parallel = Parallel.on(device)) {
      try (Kept kept = parallel.keep(x)) {
        parallel.forEach(3, i -> x[i] *= 2);
        parallel.fastMath().forEach(3, i -> x[i]++);
        assertThat(x).containsExactly(1, 2, 3);
        assertThatThrownBy(() -> parallel.sumLong(3, i -> rows[0][i]))
            .hasMessageContaining("kept on the device");
        kept.download();
      }
      parallel.batch(
          () -> {
            parallel.forEach(3, i -> x[i] *= 10);
            assertThat(x).containsExactly(3, 5, 7);
            assertThat(parallel.sumLong(3, i -> x[i])).isEqualTo(150);
            parallel.forEach(3, i -> rows[0][i]++);
            parallel.forEach(3, i -> x[i]++);
          });
      assertThat(x).containsExactly(32, 52, 72);
      int[][] grid = {x, new int[3]};
      parallel.batch(
          () -> {
            parallel.forEach(3, i -> x[i] /= 2);
            parallel.forEach(3, i -> grid[1][i] = grid[0][i] + 1);
            Collections.reverse(Arrays.asList(grid));
            parallel.forEach(3, i -> grid[1][i] = grid[0][i] + 1);
          });
      assertThat(x).containsExactly(18, 28, 38);
    }
  }

  @Test
  void anIdThatIsPutTogetherFromItsGroupIsSplitWithNoMark() {
    int[] x = new int[1 << 19];
    Runnable whole = () -> x[Item.groupId(0) * Item.localSize(0) + Item.localId(0)] += 1;
    Runnable fixed = () -> x[Item.localId(0) + 64 * Item.groupId(0)] += Item.globalId(0);
    try (Parallel parallel = Parallel.on(device)) {
      // With these groups, 64 is not the local size, and half of the elements are left out.
      parallel.forEach(Range.of(x.length / 2).local(32), fixed);
      assertThat(
              IntStream.range(0, x.length)
                  .filter(i -> x[i] != (i % 64 < 32 ? i / 64 * 32 + i % 64 : 0)))
          .isEmpty();
      Arrays.fill(x, 0);
      device.setMemoryBudget(1 << 20);
      parallel.forEach(Range.of(x.length).local(64), whole);
      parallel.forEach(Range.of(x.length), whole);
      parallel.forEach(Range.of(x.length).offset(5).local(64), fixed);
      assertThat(IntStream.range(0, x.length).filter(i -> x[i] != i + 7)).isEmpty();
      assertThatThrownBy(() -> parallel.forEach(Range.of(x.length / 2).local(32), fixed))
          .hasMessageContaining("'x' cannot move in pieces");
    } finally {
      Budgets.unset(device);
    }
  }

  @Test
  void expAndLogAreAsAccurateAsOpenClAsks() {
    assumeFalse(Scale.isOnRusticl(), "its own exp of a double is not");
    var random = new SplittableRandom(1);
    double[] x =
        Stream.of(
                DoubleStream.of(0, -0.0, 1, -1, Double.NaN, Double.MIN_VALUE, Double.MIN_NORMAL),
                DoubleStream.of(
                    Double.MAX_VALUE, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY),
                random.doubles(20_000, -760, 720),
                random.doubles(20_000, 0.5, 2),
                random.longs(20_000).mapToDouble(Double::longBitsToDouble))
            .flatMapToDouble(part -> part)
            .toArray();
    double[][] found = new double[2][x.length];
    try (Parallel parallel = Parallel.on(device)) {
      parallel.forEach(
          x.length,
          i -> {
            found[0][i] = Math.exp(x[i]);
            found[1][i] = Math.log(x[i]);
          });
    }
    BiPredicate<Double, Double> isNear =
        (own, right) ->
            own.equals(right)
                || (Double.isFinite(right) && Math.abs(own - right) <= 3 * Math.ulp(right));
    assertThat(
            IntStream.range(0, x.length)
                .filter(i -> !isNear.test(found[0][i], StrictMath.exp(x[i]))))
        .isEmpty();
    assertThat(
            IntStream.range(0, x.length)
                .filter(i -> !isNear.test(found[1][i], StrictMath.log(x[i]))))
        .isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"cpu", "gpu"})
  void dataOfAnySizeIsSplitWithNoMark(String where) {
    int side = 600;
    int[] x = IntStream.range(0, side * side).toArray();
    int[] y = new int[x.length];
    int[][] rows = new int[side][side];
    Consumer<Parallel> work =
        parallel -> {
          Arrays.fill(y, -1);
          parallel.forEach(x.length / 2, i -> y[i + 7] = x[Math.max(i - 2, 0)] + x[i + 5]);
          parallel.forEach(
              side - 2,
              side - 2,
              (u, v) -> rows[v + 1][u + 1] = y[v * side + u] - y[(v + 2) * side + u + 2]);
          y[0] = (int) parallel.sumLong(x.length, i -> x[i] ^ y[i]);
        };
    work.accept(Parallel.onJvm());
    int[] wanted = y.clone();
    int hash = Arrays.deepHashCode(rows);
    Arrays.stream(rows).forEach(row -> Arrays.fill(row, 0));
    device.setMemoryBudget(1 << 20);
    try (Parallel parallel = open(where)) {
      work.accept(parallel);
      assertThat(Arrays.mismatch(y, wanted)).isEqualTo(-1);
      assertThat(Arrays.deepHashCode(rows)).isEqualTo(hash);
      assertThatThrownBy(() -> parallel.forEach(y.length, i -> y[i] = x[y[i] & 1023]))
          .hasMessageContainingAll("'x'", "ParallelTest.java:");
    } finally {
      Budgets.unset(device);
    }
  }
}
