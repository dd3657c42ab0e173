package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.Each;
import io.kernelbind.Reduce;
import io.kernelbind.Source;
import io.kernelbind.testing.Jvm;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Expressions fit their work-groups to what a GPU and its kernels allow. */
class ExpressionLimitsTest {
  record Counts(int[] bins) {}

  @Source(
      """
      typedef struct { int bins[50]; } Counts;
      Counts one(int bin) { Counts c = {{0}}; c.bins[bin] = 1; return c; }
      Counts both(Counts a, Counts b) { for (int i = 0; i < 50; i++) a.bins[i] += b.bins[i]; return a; }
      """)
  interface Work extends Binding {
    @Reduce(value = "x -> one(x)", by = "both(a, b)")
    Counts count(int[] x);

    @Reduce("x -> x")
    int sum(int[] x);

    @Each("x -> x + index")
    int[] number(int[] x);
  }

  @ParameterizedTest
  @ValueSource(strings = {"local_memory=32768", "kernel_work_group=48"})
  void theyRunWithinALimit(String limit) {
    assertThat(Jvm.of(Limited.class).witness(limit).succeed()).contains("right");
  }

  static final class Limited {
    public static void main(String[] arguments) {
      System.setProperty("kernelbind.shape", "gpu");
      int[] x = new Random(9).ints(20_011, 0, 50).toArray();
      int[] bins = new int[50];
      IntStream.of(x).forEach(bin -> bins[bin]++);
      try (Work work = Device.best().bind(Work.class)) {
        assertThat(work.count(x).bins()).isEqualTo(bins);
        assertThat(work.sum(x)).isEqualTo(IntStream.of(x).sum());
        assertThat(work.number(x))
            .isEqualTo(IntStream.range(0, x.length).map(i -> x[i] + i).toArray());
      }
      System.out.println("right");
    }
  }
}
