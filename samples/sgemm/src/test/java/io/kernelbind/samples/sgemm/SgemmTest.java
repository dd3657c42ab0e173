package io.kernelbind.samples.sgemm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.kernelbind.Device;
import io.kernelbind.testing.Printed;
import io.kernelbind.testing.Scale;
import io.kernelbind.testing.Witness;
import io.kernelbind.testing.Witnessed;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Witnessed
class SgemmTest {
  @ParameterizedTest
  @CsvSource({"1,1,1", "64,16,64", "65,17,63", "3,200,5", "130,1,70", "1,33,129"})
  void agreesWithPlainJava(int m, int k, int n) {
    Matrix a = Matrix.random(m, k, 1);
    Matrix b = Matrix.random(k, n, 2);
    try (var multiplier = new Multiplier(Device.best())) {
      assertThat(multiplier.multiply(a, b).values)
          .containsExactly(product(a, b).values, within(1e-4f));
    }
  }

  @Test
  void theQuickCheckSeesOneWrongElement() {
    Matrix a = Matrix.random(20, 30, 1);
    Matrix b = Matrix.random(30, 10, 2);
    Matrix c = product(a, b);
    assertThat(c.errorAsProductOf(a, b)).isLessThan(1e-6);
    c.values[57] += 1;
    assertThat(c.errorAsProductOf(a, b)).isGreaterThan(1e-3);
  }

  @Test
  void cyclesOnDyingThreadsBuildOnceAndLeaveNothing() throws Exception {
    System.setProperty("kernelbind.linger", "600");
    int cycles = Scale.of(200, 100_000);
    assertThat(run("--size 9x5x7 --repeat " + cycles).success())
        .contains("GFLOP/s", "in the cache: 0 of", "Driver objects left: 0");
    assertThat(Witness.count("calls.clEnqueueNDRangeKernel")).isGreaterThan(cycles);
    assertThat(Witness.count("calls.clBuildProgram")).isBetween(1L, 3L);
  }

  @Test
  void withNoLingerTheDriverHoldsNothingAfterEachCycle() throws Exception {
    System.setProperty("kernelbind.linger", "0");
    Matrix a = Matrix.random(9, 9, 1);
    for (int i = 0; i < Scale.of(3, 300); i++) {
      try (var multiplier = new Multiplier(Device.best())) {
        multiplier.multiply(a, a);
        assertThat(Witness.held()).isPositive();
      }
      assertThat(Witness.held()).isZero();
    }
    assertThat(run("--size 9 --repeat 3").success()).contains("in the cache: 3 of 3");
  }

  @Test
  void refusesMatricesThatDoNotMeet() {
    try (var multiplier = new Multiplier(Device.best())) {
      assertThatThrownBy(() -> multiplier.multiply(new Matrix(2, 1), new Matrix(2, 1)))
          .hasMessage("the first matrix has 1 column but the second 2 rows");
    }
  }

  @ParameterizedTest
  @CsvSource({"--size 3x4, one number", "--size 0, whole number", "--size 99999, 99999x99999"})
  void refusesBadSizes(String arguments, String cause) throws Exception {
    assertThat(run(arguments).refusal()).contains(cause);
  }

  @Test
  void tunesOnceAndThenRemembers(@TempDir Path folder) throws Exception {
    String[] arguments = {"--size=33", "--tune=2", "--keep=" + folder.resolve("tuning.txt")};
    assertThat(Printed.by(() -> new Sgemm().execute(arguments)).success())
        .contains("Untuned: ", "Tuned: ", " us  ITEMS_X=8 ITEMS_Y=4")
        .doesNotContain("left out");
    assertThat(Printed.by(() -> new Sgemm().execute(arguments)).success())
        .contains("as tuned before");
  }

  private static Printed run(String arguments) throws Exception {
    return Printed.by(() -> new Sgemm().execute(arguments.split(" ")));
  }

  static Matrix product(Matrix a, Matrix b) {
    var c = new Matrix(a.rows, b.columns);
    for (int i = 0; i < c.rows; i++) {
      for (int j = 0; j < c.columns; j++) {
        double sum = 0;
        for (int p = 0; p < a.columns; p++) {
          sum += (double) a.values[i * a.columns + p] * b.values[p * b.columns + j];
        }
        c.values[i * c.columns + j] = (float) sum;
      }
    }
    return c;
  }
}
