package io.kernelbind.tests.random;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.kernelbind.testing.FullOnly;
import io.kernelbind.testing.Jvm;
import io.kernelbind.testing.Scale;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Random Java gives the JVM's bits and exceptions on a device. The properties {@code
 * test.random.seed} and {@code test.random.count} choose the programs.
 */
class RandomJavaTest {
  static final long SEED = Long.getLong("test.random.seed", 0);

  static int count(int everyday, int full) {
    return Integer.getInteger("test.random.count", Scale.of(everyday, full));
  }

  private static Tally agree(Family family, int count) {
    Tally tally = family.run(SEED, count);
    System.out.println(family.getClass().getSimpleName() + ": " + tally);
    assertThat(tally.differences).isEmpty();
    assertThat(tally.programs).isEqualTo(count);
    return tally;
  }

  @Test
  void valuesAndObjectsBehaveAsOnTheJvm() {
    agree(new ValuePrograms(), count(14, 600));
  }

  @Test
  void noBadIndexGetsPastTheChecks() {
    agree(new IndexPrograms(), count(8, 200));
  }

  @Test
  void aCallInPiecesGivesTheWholeCallsResult() {
    assertThat(agree(new SplitPrograms(), count(4, 200)).calls).isPositive();
  }

  @Test
  void groupsWorkTogetherAndFailTogether() {
    agree(new GroupPrograms(), count(3, 60));
  }

  @Test
  void lambdasReachTheirDataAsOnTheJvm() {
    agree(new LambdaPrograms(), count(7, 210));
  }

  @Test
  @FullOnly
  void lambdasAgreeInTheShapeThatSuitsAGpu() {
    System.setProperty("kernelbind.shape", "gpu");
    try {
      agree(new LambdaPrograms(), count(49, 49));
    } finally {
      System.clearProperty("kernelbind.shape");
    }
  }

  @Test
  void aLambdaInPiecesGivesTheWholeCallsResult() {
    assertThat(agree(new SplitLambdaPrograms(), count(7, 210)).calls).isPositive();
  }

  /** That driver is given other C, in which no number is simply negated. */
  @Test
  void theCodeForNvidiasDriverAgreesToo() {
    Jvm.of(AsNvidia.class).witness("gpu;platform=NVIDIA CUDA").succeed();
  }

  static final class AsNvidia {
    public static void main(String[] arguments) {
      agree(new IndexPrograms(), count(8, 200));
      agree(new ValuePrograms(), count(1, 100));
    }
  }

  /** That driver is given other C, in which no divisor is zero even where no item divides. */
  @Test
  void theCodeForIntelsDriverAgreesToo() {
    Jvm.of(AsIntel.class).witness("platform=Intel(R) OpenCL").succeed();
  }

  static final class AsIntel {
    public static void main(String[] arguments) {
      agree(new Divisions(), 1);
    }
  }

  private static final class Divisions extends Family {
    private static final long[] EDGES = {0, -1, 1, 7, -7, Integer.MIN_VALUE, Long.MIN_VALUE};

    Divisions() {
      super(1, false);
    }

    @Override
    String members(List<Long> seeds) {
      return """
      @KernelMethod
      public static void divide(long[] x) {
        x[2] = x[0] / x[1]; x[3] = x[0] % x[1];
        x[4] = (int) x[0] / (int) x[1]; x[5] = (int) x[0] % (int) x[1];
      }
      """;
    }

    @Override
    void compare(long seed, Comparison comparison) {
      for (long a : EDGES) {
        for (long b : EDGES) {
          comparison.call(
              "divide", new Grid(1, 1, 1, 0), () -> new Object[] {new long[] {a, b, 0, 0, 0, 0}});
        }
      }
    }
  }

  private static final class Fixed extends Family {
    Fixed() {
      super(1, false);
    }

    @Override
    String members(List<Long> seeds) {
      return """
      @KernelMethod
      public static void fixed(double[] x, int n) {
        x[Item.globalId(0)] = 0d; if (Item.globalId(0) == n) x[n + 1] = 1;
      }
      """;
    }

    @Override
    void compare(long seed, Comparison comparison) {
      for (int n : new int[] {-1, 1}) {
        comparison.call("fixed", new Grid(2, 1, 1, 0), () -> new Object[] {new double[2], n});
      }
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          = 0d         | = -0d        | Argument 0 differs
          x[n + 1]     | x[n]         | Only the JVM threw
          x[n + 1]     | x[n + 2]     | Index 3 out of bounds
          x[n + 1] = 1 | n /= n - 1   | The device threw java.lang.ArithmeticException
          ; if         | ;%nif        | fixed(Random.java:13)
          """)
  void theSmallestDifferenceIsNoticed(String was, String becomes, String report) {
    Tally tally = new Fixed().run(0, 1, source -> source.replace(was, becomes.formatted()));
    assertThat(tally.differences).singleElement().asString().contains(report);
  }

  /** Oclgrind turns an access out of bounds, or a barrier that some miss, into a difference. */
  @Test
  @FullOnly
  void noAccessIsOutOfBounds(@TempDir Path folder) throws IOException {
    Path driver = Path.of("/usr/lib/oclgrind/liboclgrind-rt-icd.so");
    assumeTrue(Files.exists(driver), "Oclgrind is not installed.");
    Files.writeString(folder.resolve("oclgrind.icd"), driver + "\n");
    Jvm.of(Ground.class).withoutWitness().environment("OCL_ICD_VENDORS", folder).succeed();
  }

  static final class Ground {
    public static void main(String[] arguments) {
      for (Family family :
          List.of(
              new ValuePrograms(), new IndexPrograms(), new SplitPrograms(), new GroupPrograms())) {
        agree(family, count(60, 60));
      }
      agree(new LambdaPrograms(), count(14, 14));
      agree(new SplitLambdaPrograms(), count(14, 14));
    }
  }
}
