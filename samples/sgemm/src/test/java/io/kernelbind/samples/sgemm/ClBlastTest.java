package io.kernelbind.samples.sgemm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.Each;
import io.kernelbind.InOut;
import io.kernelbind.KernelbindException;
import io.kernelbind.Scope;
import io.kernelbind.testing.Printed;
import io.kernelbind.testing.Scale;
import io.kernelbind.testing.Threads;
import io.kernelbind.testing.Witness;
import io.kernelbind.testing.Witnessed;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The real CLBlast between two of our kernels. The witness must see nothing held afterwards. */
@Witnessed
class ClBlastTest {
  interface Maths extends Binding {
    @Each("(x, k) -> { x *= k; }")
    void scale(@InOut DeviceArray<float[]> x, float k);
  }

  private static final int M = 9;
  private static final int K = 7;
  private static final int N = 5;

  private final Device device = Device.best();
  private ClBlast blast;

  @BeforeEach
  void load() {
    try {
      blast = new ClBlast(device);
    } catch (KernelbindException e) {
      Assumptions.abort(e.getMessage());
    }
  }

  @Test
  void itWorksOnOurArraysAndSlicesFromManyThreadsWithNoCopy() throws InterruptedException {
    try (Maths maths = device.bind(Maths.class)) {
      long[] moved = {0};
      between(maths, 0, 0, () -> moved[0] = transfers() - moved[0]);
      assertThat(moved[0]).isZero();
      Threads.run(
          8,
          number -> {
            for (int round = 0; round < Scale.of(5, 200); round++) {
              between(maths, number + round, number, () -> {});
            }
          });
    }
  }

  @Test
  void eachNewContextGetsProgramsOfItsOwn() {
    System.setProperty("kernelbind.linger", "0");
    for (int i = 0; i < 2; i++) {
      try (Maths maths = device.bind(Maths.class)) {
        between(maths, i, 0, () -> {});
      }
      assertThat(Witness.held()).isZero();
    }
  }

  @Test
  void theSampleTimesIt() throws Exception {
    assertThat(Printed.by(() -> new Sgemm().execute("--size=9x7x5", "--with=clblast")).success())
        .containsPattern("CLBlast: .* relative error \\d.\\de-0[78]");
  }

  /** Runs {@code mark} before the three calls and after them. */
  private void between(Maths maths, int seed, int offset, Runnable mark) {
    Matrix a = Matrix.random(M, K, seed);
    Matrix b = Matrix.random(K, N, seed + 1);
    try (Scope scope = device.scope()) {
      DeviceArray<float[]> onA = scope.allocate(float[].class, M * K + offset).slice(offset, M * K);
      DeviceArray<float[]> onB = scope.upload(b.values);
      DeviceArray<float[]> onC = scope.allocate(float[].class, M * N + offset).slice(offset, M * N);
      onA.write(a.values);
      mark.run();
      maths.scale(onA, 4);
      blast.multiply(M, K, N, onA, onB, onC);
      maths.scale(onC, 0.25f);
      mark.run();
      assertThat(onC.read()).containsExactly(SgemmTest.product(a, b).values, within(1e-4f));
    }
  }

  private static long transfers() {
    return Stream.of("Read", "Write", "Map")
        .mapToLong(way -> Witness.count("calls.clEnqueue" + way + "Buffer"))
        .sum();
  }
}
