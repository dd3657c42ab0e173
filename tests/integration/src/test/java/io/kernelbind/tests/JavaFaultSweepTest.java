package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;

import com.aparapi.Kernel;
import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.Item;
import io.kernelbind.Kept;
import io.kernelbind.KernelMethod;
import io.kernelbind.Over;
import io.kernelbind.Parallel;
import io.kernelbind.Source;
import io.kernelbind.testing.InProcess;
import io.kernelbind.testing.Jvm;
import io.kernelbind.testing.Scale;
import io.kernelbind.testing.Witnessed;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The fault sweep, for kernels in Java. */
@Witnessed
@EnabledOnOs(OS.LINUX)
@InProcess("it fails the calls of its own process")
class JavaFaultSweepTest {
  private static final int SIZE = 200;
  private static final int[] REVERSED = IntStream.range(0, SIZE).map(i -> SIZE - 1 - i).toArray();

  static List<String> disguises() {
    return Scale.isFull() ? List.of("gpu;nv_buffers", "") : List.of("gpu;nv_buffers");
  }

  @ParameterizedTest
  @MethodSource("disguises")
  void whicheverCallFailsTheResultIsRightOrAnException(String disguise) {
    System.out.print(Jvm.of(Sweeping.class).witness(disguise).succeed());
  }

  @Source(java = Sweeping.class)
  interface Gatherer extends Binding {
    int[] gather(@Over int[] from, int[] at);
  }

  record Point(int x, int y) {}

  static class Sweeping {
    static final Sweep SWEEP = new Sweep();

    public static void main(String[] args) {
      // What drains by itself would take some of the faults.
      System.setProperty("kernelbind.linger", "3600");
      SWEEP.of("method", () -> Device.best().bind(Gatherer.class), Sweeping::method);
      SWEEP.afterFirstUse("objects", Parallel::best, Sweeping::objects);
      SWEEP.afterFirstUse("kept", Parallel::best, Sweeping::kept);
      SWEEP.fromNothing("subclass", 41, Sweeping::subclass);
      System.out.println(SWEEP.runs + " runs");
    }

    @KernelMethod
    static void gather(int[] from, int[] at, int[] to) {
      to[Item.globalId(0)] = from[at[Item.globalId(0)]];
    }

    /** No fault of the driver's may make a bad index pass. */
    static void method(Gatherer gatherer) {
      assertThat(gatherer.gather(REVERSED, REVERSED)).isSorted().endsWith(SIZE - 1);
      try {
        gatherer.gather(new int[2], new int[] {0, 2});
        throw new AssertionError("a bad index passed");
      } catch (ArrayIndexOutOfBoundsException e) {
        assertThat(e).hasMessageContaining("Index 2 out of bounds for length 2");
      }
    }

    static void objects(Parallel parallel) {
      int[][] jagged = {{1}, {2, 3}, {4, 5, 6}};
      Point[] points = {new Point(1, 0), new Point(2, 0), new Point(3, 0)};
      parallel.forEach(3, i -> points[i] = new Point(points[i].x, jagged[i][i]));
      assertThat(points).containsExactly(new Point(1, 1), new Point(2, 3), new Point(3, 6));
    }

    static void kept(Parallel parallel) {
      int[] x = REVERSED.clone();
      int[] y = new int[SIZE];
      try (Kept kept = parallel.keep(x)) {
        parallel.batch(() -> parallel.forEach(SIZE, i -> y[i] = x[i] *= 2));
        assertThat(parallel.sumLong(SIZE, i -> x[i] + y[i])).isEqualTo(2L * SIZE * (SIZE - 1));
        kept.download();
      }
      assertThat(x).isEqualTo(y).startsWith(2 * (SIZE - 1));
    }

    static void subclass() {
      int[] x = REVERSED.clone();
      Kernel kernel =
          new Kernel() {
            @Override
            public void run() {
              x[getGlobalId()] += getGlobalId();
            }
          };
      try {
        kernel.execute(SIZE, 2);
      } finally {
        kernel.dispose();
        Kernel.invalidateCaches();
        Device.best().trim();
      }
      assertThat(x).isEqualTo(IntStream.range(SIZE - 1, 2 * SIZE - 1).toArray());
    }
  }
}
