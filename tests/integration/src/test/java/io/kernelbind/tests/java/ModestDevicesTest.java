package io.kernelbind.tests.java;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.kernelbind.BuildException;
import io.kernelbind.Device;
import io.kernelbind.Parallel;
import io.kernelbind.testing.Jvm;
import io.kernelbind.testing.Scale;
import java.util.Arrays;
import java.util.Random;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** On a device that lacks some ability, a kernel in Java is right or is refused. */
class ModestDevicesTest {
  @ParameterizedTest
  @CsvSource({
    "no_fp64,                   ints floats division root exp",
    "no_subnormals,             ints doubles",
    "no_exact_division,         ints floats division root exp doubles",
    "no_fp64;no_exact_division, ints floats exp"
  })
  void whatIsNotRefusedGivesTheJvmsBits(String lacks, String run) {
    assumeFalse(Scale.isOnRusticl(), "it is modest already");
    assumeFalse(
        lacks.equals("no_fp64") && Device.best().platform().startsWith("Intel"),
        "it divides floats exactly only through doubles");

    assertThat(Jvm.of(Trying.class).witness(lacks + ";name=Modest").succeed().strip())
        .isEqualTo(run);
  }

  /** Prints the name of each function that runs. */
  static class Trying {
    static final int ITEMS = 1024;

    public static void main(String[] args) {
      Random random = new Random(1);
      float[] x = new float[ITEMS + 1];
      for (int i = 0; i < x.length; i++) {
        // Every fourth is subnormal.
        x[i] = Float.intBitsToFloat(random.nextInt(i % 4 == 0 ? 1 << 23 : 0x7f800000));
      }
      try (Parallel parallel = Parallel.on(Device.best())) {
        attempt(parallel, "ints", i -> i * 0x9e3779b97f4a7c15L / (i + 1));
        attempt(parallel, "floats", i -> Float.floatToIntBits(x[i] * 0.5f + x[i]));
        attempt(parallel, "division", i -> Float.floatToIntBits(x[i] / x[i + 1]));
        attempt(parallel, "root", i -> Float.floatToIntBits((float) Math.sqrt(x[i])));
        attempt(parallel, "exp", i -> (float) Math.exp((float) (i & 1)) > 2 ? 1 : 0);
        attempt(parallel, "doubles", i -> Double.doubleToLongBits(Double.MIN_VALUE * i + 0.1 / i));
        assertThat(parallel.fastMath().sumLong(ITEMS, i -> (long) (i / 0.5f + 0.25f)))
            .isEqualTo(ITEMS * (ITEMS - 1L));
      }
    }

    static void attempt(Parallel parallel, String name, IntToLongFunction function) {
      long[] found = new long[ITEMS];
      try {
        parallel.forEach(ITEMS, i -> found[i] = function.applyAsLong(i));
      } catch (BuildException refusal) {
        assertThat(refusal).hasMessageContainingAll("Modest", "ModestDevicesTest.java");
        return;
      }
      long[] expected = IntStream.range(0, ITEMS).mapToLong(function).toArray();
      assertThat(Arrays.mismatch(found, expected)).as(name).isEqualTo(-1);
      System.out.print(name + " ");
    }
  }
}
