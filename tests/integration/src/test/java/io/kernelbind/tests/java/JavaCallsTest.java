package io.kernelbind.tests.java;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.kernelbind.Atomics;
import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.Each;
import io.kernelbind.Item;
import io.kernelbind.KernelMethod;
import io.kernelbind.KernelbindException;
import io.kernelbind.Name;
import io.kernelbind.Over;
import io.kernelbind.Parallel;
import io.kernelbind.Program;
import io.kernelbind.Range;
import io.kernelbind.Source;
import io.kernelbind.Split;
import io.kernelbind.testing.Budgets;
import io.kernelbind.testing.Drivers;
import io.kernelbind.testing.InProcess;
import io.kernelbind.testing.Jvm;
import io.kernelbind.testing.NotOnMesa;
import io.kernelbind.testing.Witnessed;
import java.io.IOException;
import java.math.RoundingMode;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A kernel in Java is a kernel like any other, and its mistakes are Java's exceptions. */
@Witnessed
class JavaCallsTest {
  record Point(byte tag, double x) {}

  static final class Overdrawn extends IllegalStateException {
    private static final long serialVersionUID = 1;
    final long amount;
    final RoundingMode mode = RoundingMode.UP;

    Overdrawn(long amount) {
      super("overdrawn by " + amount);
      this.amount = amount;
    }
  }

  static final class Code {
    @KernelMethod
    static void gather(int[] indices, int[] values, int[] found) {
      found[Item.globalId(0)] = pick(values, indices[Item.globalId(0)]);
    }

    static int pick(int[] values, int index) {
      return values[index];
    }

    @KernelMethod
    static void shift(int[] x, int by, int[] y) {
      int i = Item.globalId(0);
      y[i] = i + by < x.length ? x[i + by] : -1;
    }

    @KernelMethod
    static void check(long[] x, int divisor) {
      long value = x[Item.globalId(0)];
      assert value != 13 : "unlucky";
      if (value < 0) {
        throw new Overdrawn(-value);
      }
      x[Item.globalId(0)] = value / divisor;
    }

    @KernelMethod
    static void move(Point[] points, Point by, Point[] moved) {
      Point point = points[Item.globalId(0)];
      moved[Item.globalId(0)] = new Point(by.tag(), point.x() + by.x());
    }

    @KernelMethod
    static void number(int[][] rows) {
      int[] row = rows[Item.globalId(1)];
      if (Item.globalId(0) < row.length) {
        row[Item.globalId(0)] += 10 * Item.globalId(1) + Item.globalId(0);
      }
    }

    @KernelMethod
    static void count(int[][] rows, int[] count) {
      count[0] = rows.length;
    }

    @KernelMethod
    static void sum(int[] x, int[] total) {
      int id = Item.localId(0);
      int[] part = Item.local(int[].class, Item.localSize(0));
      part[id] += x[Item.globalId(0)];
      for (int half = Item.localSize(0) / 2; half > 0; half /= 2) {
        Item.barrier();
        if (id < half) {
          part[id] += part[id + half];
        }
      }
      if (id == 0) {
        Atomics.add(total, 0, part[0]);
        Atomics.max(total, 1, part[0]);
      }
    }

    @KernelMethod
    static void strand(int[] x) {
      if (x[Item.globalId(0)] == 0) {
        Item.barrier();
      }
    }
  }

  @Source(java = Code.class)
  interface Calls extends Binding {
    int[] gather(@Over int[] indices, int[] values);

    void gather(@Over int[] indices, int[] values, DeviceArray<int[]> found);

    @Name("gather")
    CompletableFuture<int[]> gatherLater(@Over int[] indices, int[] values);

    @Name("gather")
    void gatherInPieces(@Over @Split int[] indices, @Split int[] values, @Split int[] found);

    void shift(Range range, int[] x, int by, int[] y);

    @Name("shift")
    void shiftInPieces(@Over @Split(halo = 1) int[] x, int by, @Split int[] y);

    void check(@Over long[] x, int divisor);

    Point[] move(@Over Point[] points, Point by);

    void number(Range range, int[][] rows);

    void count(Range range, int[][] rows, int[] count);

    void sum(Range range, int[] x, int[] total);

    void strand(Range range, int[] x);

    @Each("x -> 2 * x")
    int[] twice(int[] x);
  }

  private static final int[] VALUES = {10, 20, 30};

  private final Device device = Device.best();
  private final Calls calls = device.bind(Calls.class);

  @AfterEach
  void close() {
    calls.close();
  }

  private static void isBadIndex(Throwable thrown) {
    assertThat(thrown)
        .isExactlyInstanceOf(ArrayIndexOutOfBoundsException.class)
        .hasMessageStartingWith("Index 3 out of bounds for length 3, in item 1 of Calls.gather");
    Throwable own = catchThrowable(() -> Code.pick(VALUES, 3));
    assertThat(thrown.getStackTrace()[0].getLineNumber())
        .isEqualTo(own.getStackTrace()[0].getLineNumber());
    assertThat(thrown.getStackTrace())
        .extracting(StackTraceElement::getMethodName)
        .startsWith("pick", "gather");
  }

  @Test
  void resultsRecordsRowsAndExpressionsWork() {
    assertThat(calls.gather(new int[] {2, 0}, VALUES)).containsExactly(30, 10);
    assertThat(calls.gather(new int[0], VALUES)).isEmpty();
    assertThat(calls.twice(VALUES)).containsExactly(20, 40, 60);
    assertThat(calls.move(new Point[] {new Point((byte) 1, 2)}, new Point((byte) -3, 0.5)))
        .containsExactly(new Point((byte) -3, 2.5));
    int[][] block = {{1, 1}, {1, 1}};
    int[][] jagged = {{1}, {1, 1}};
    calls.number(Range.of(2, 2), block);
    calls.number(Range.of(2, 2), jagged);
    assertThat(block).isDeepEqualTo(new int[][] {{1, 2}, {11, 12}});
    assertThat(jagged).isDeepEqualTo(new int[][] {{1}, {11, 12}});
  }

  @Test
  void jaggedRowsNeedNotBeRead() {
    int[] count = {0};
    calls.count(Range.of(1), new int[][] {{1}, {1, 1}}, count);
    assertThat(count).containsExactly(2);
  }

  @Test
  void anArrayThatIsNotWrittenIsConst() {
    try (var kernels = device.load(Program.java(Code.class))) {
      assertThat(kernels.names())
          .containsExactly("check", "count", "gather", "move", "number", "shift", "strand", "sum");
      assertThat(kernels.kernel("shift"))
          .hasToString("kernel void shift(global const int *x, int by, global int *y)");
    }
  }

  @Test
  void aBadIndexThrowsInEveryKindOfCall() {
    int[] bad = {0, 3};
    isBadIndex(catchThrowable(() -> calls.gather(bad, VALUES)));
    isBadIndex(catchThrowable(() -> calls.gatherLater(bad, VALUES).join()).getCause());
    try (DeviceArray<int[]> found = device.upload(new int[2])) {
      int[] untouched = {0, 0, 0};
      isBadIndex(
          catchThrowable(
              () ->
                  device.batch(
                      () -> {
                        calls.shift(Range.of(3), VALUES, 0, untouched);
                        calls.gather(bad, VALUES, found);
                      })));
      assertThat(untouched).containsOnly(0);
      assertThatThrownBy(found::read).isInstanceOf(IllegalStateException.class);
    }
    Device apart = device.isolated();
    try (Calls isolated = apart.bind(Calls.class)) {
      isBadIndex(catchThrowable(() -> isolated.gather(bad, VALUES)));
    }
    apart.trim();
    assertThat(calls.gather(new int[] {1}, VALUES)).containsExactly(20);
  }

  @Test
  void checksThatTheHostMakesStillThrow() {
    int[] y = new int[3];
    calls.shift(Range.of(3), VALUES, 1, y);
    assertThat(y).containsExactly(20, 30, -1);
    assertThatThrownBy(() -> calls.shift(Range.of(3), VALUES, -1, y))
        .hasMessageStartingWith("Index -1 ");
    assertThatThrownBy(() -> calls.shift(Range.of(4), VALUES, 0, y))
        .hasMessageStartingWith("Index 3 ");
    assertThatThrownBy(() -> calls.shift(Range.of(3), VALUES, Integer.MAX_VALUE, y))
        .hasMessageStartingWith("Index -21474836");
  }

  @Test
  void aThrowKeepsItsClassItsTextAndItsNumbers() {
    assertThatThrownBy(() -> calls.check(new long[] {1, -5_000_000_000L}, 1))
        .hasMessage("overdrawn by ..., in item 1 of Calls.check")
        .hasFieldOrPropertyWithValue("mode", RoundingMode.UP)
        .isInstanceOfSatisfying(
            Overdrawn.class, it -> assertThat(it.amount).isEqualTo(5_000_000_000L));
    assertThatThrownBy(() -> calls.check(new long[] {13}, 1))
        .isInstanceOf(AssertionError.class)
        .hasMessageStartingWith("unlucky");
    assertThatThrownBy(() -> calls.check(new long[] {1}, 0))
        .isInstanceOf(ArithmeticException.class)
        .hasMessageStartingWith("/ by zero");
  }

  @Test
  void nobodyIsStrandedAtABarrier() {
    int[] x = new int[256];
    int[] total = new int[2];
    Arrays.fill(x, 1);
    calls.sum(Range.of(256).local(64), x, total);
    assertThat(total).containsExactly(256, 64);
    assertThatThrownBy(() -> calls.sum(Range.of(256).local(64), new int[250], total))
        .isInstanceOf(ArrayIndexOutOfBoundsException.class);
    calls.strand(Range.of(4).local(4), new int[4]);
    assertThatThrownBy(() -> calls.strand(Range.of(4).local(4), new int[] {0, 0, 1, 0}))
        .hasMessageContaining("only some items");
  }

  @Test
  @NotOnMesa
  void floatsHaveAtomicsToo() {
    float[] total = new float[2];
    try (Parallel parallel = Parallel.on(device)) {
      parallel.forEach(
          256,
          i -> {
            Atomics.add(total, 0, 0.5f);
            Atomics.max(total, 1, i);
          });
    }
    assertThat(total).containsExactly(128, 255);
  }

  @Test
  void aSplitCallKeepsToItsPieces() {
    int[] x = IntStream.range(0, 1 << 20).toArray();
    int[] y = new int[x.length];
    device.setMemoryBudget(2 << 20);
    try {
      calls.shiftInPieces(x, 1, y);
      assertThat(Arrays.mismatch(x, 1, x.length, y, 0, y.length - 1)).isEqualTo(-1);
      calls.shiftInPieces(x, 2, y);
      assertThat(Arrays.mismatch(x, 2, x.length, y, 0, y.length - 2)).isEqualTo(-1);
      int[] indices = x.clone();
      calls.gatherInPieces(indices, x, y);
      assertThat(Arrays.mismatch(x, y)).isEqualTo(-1);
      indices[654_321] = 5;
      assertThatThrownBy(() -> calls.gatherInPieces(indices, x, y))
          .isInstanceOf(KernelbindException.class)
          .hasMessageContaining("Element 5 of 'values' lies outside");
      assertThatThrownBy(() -> calls.shiftInPieces(x, -1, y))
          .isInstanceOf(ArrayIndexOutOfBoundsException.class);
    } finally {
      Budgets.unset(device);
    }
  }

  @Test
  @InProcess("isolated devices do not share a call")
  void twoDevicesShareAMarkedCall() {
    assumeTrue(Drivers.isPocl(device));
    String kind = device.name().startsWith("pthread") ? "pthread" : "cpu";
    Jvm jvm = Jvm.of(TwoDevices.class).environment("POCL_DEVICES", kind + " " + kind);
    jvm.property("kernelbind.memory", "200k").witness("").succeed();
  }

  static class TwoDevices {
    @Source(java = TwoDevices.class)
    interface Copier extends Binding {
      void copy(@Over @Split int[] x, @Split int[] y);
    }

    @KernelMethod
    static void copy(int[] x, int[] y) {
      y[Item.globalId(0)] = x[Item.globalId(0)];
    }

    public static void main(String[] args) {
      List<Device> devices = Device.all().stream().filter(Drivers::isPocl).toList();
      int[] x = IntStream.range(0, 1_000_003).toArray();
      int[] y = new int[x.length];
      try (Copier copier = Device.bind(devices, Copier.class)) {
        copier.copy(x, y);
        assertThat(Arrays.mismatch(x, y)).isEqualTo(-1);
        assertThat(devices).hasSize(2).allMatch(it -> it.usage().peakBytes() > 0);
        assertThatThrownBy(() -> copier.copy(x, new int[x.length - 1]))
            .isInstanceOf(ArrayIndexOutOfBoundsException.class);
      }
    }
  }

  @Test
  void aModuleHoldsItsCode(@TempDir Path folder) throws IOException {
    Path file = folder.resolve("calls.kbm");
    Program.of(Calls.class).writeModule(file, List.of(device), false);
    try (Calls loaded = device.bind(Calls.class, Program.module(file))) {
      assertThat(loaded.twice(loaded.gather(new int[] {2}, VALUES))).containsExactly(60);
      isBadIndex(catchThrowable(() -> loaded.gather(new int[] {0, 3}, VALUES)));
    }
  }
}
