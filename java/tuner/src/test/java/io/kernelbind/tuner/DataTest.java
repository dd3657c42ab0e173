package io.kernelbind.tuner;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;

class DataTest {
  private static final Tolerance USUAL = new Tolerance(1e-4, 0);

  record Point(float x, int id) {}

  @Test
  void onlyFloatsMayDifferAndOnlyByTheTolerance() {
    assertThat(
            Data.difference(
                new float[] {100.001f, 90, 80, 70, 0.001f, Float.NaN},
                new float[] {100, 90, 80, 70, 0, Float.NaN},
                USUAL))
        .isNull();
    assertThat(Data.difference(new float[] {100, 1}, new float[] {100, 0}, USUAL))
        .isEqualTo("[1] is 1.0, not 0.0");
    assertThat(Data.difference(1.0, Double.POSITIVE_INFINITY, USUAL)).isNotNull();
    assertThat(Data.difference(new double[] {Double.NaN}, new double[] {1}, USUAL)).isNotNull();
    assertThat(Data.difference(new int[][] {{1, 100_001}}, new int[][] {{1, 100_000}}, USUAL))
        .startsWith("[0][1]");
    assertThat(Data.difference(new Point(1.00001f, 2), new Point(1, 2), USUAL)).isNull();
    assertThat(Data.difference(new Point(1, 3), new Point(1, 2), USUAL)).contains("is 3, not 2");
  }

  @Test
  void noMarkHidesAnErrorHoweverManyThereAre() {
    var random = new Random(1);
    for (double mark : new double[] {Float.MAX_VALUE, -Double.MAX_VALUE, 1e30, 1e9, 99_999}) {
      for (double share : new double[] {0, 0.3, 0.9, 1}) {
        for (int values : new int[] {1, 3, 1000}) {
          double[] expected = new double[10_000];
          Arrays.setAll(expected, i -> random.nextDouble() < share ? mark : random.nextInt(values));
          expected[0] = mark;
          expected[1] = 0;
          double[] actual = expected.clone();
          actual[1] = 1;
          assertThat(Data.difference(actual, expected, USUAL)).isEqualTo("[1] is 1.0, not 0.0");
        }
      }
    }
  }

  @Test
  void norDoHugeElementsThatAllDiffer() {
    for (int huge : new int[] {8, 900}) {
      for (double rest : new double[] {0, 14}) {
        double[] expected = new double[4096];
        Arrays.setAll(expected, i -> i < huge ? 1e30 * (i + 1) : rest);
        double[] actual = expected.clone();
        actual[4000] = 1;
        assertThat(Data.difference(actual, expected, USUAL)).startsWith("[4000] is 1.0");
      }
    }
  }

  @Test
  void anAmountAllowsForNoiseWhereMostAreZero() {
    float[] noisy = {64, 1e-6f, -2e-6f};
    float[] exact = {64, 0, 0};
    assertThat(Data.difference(noisy, exact, USUAL)).isNotNull();
    assertThat(Data.difference(noisy, exact, new Tolerance(0, 1e-5))).isNull();
  }

  @Test
  void rowsAreRestoredInPlace() {
    int[] row = {1, 2, 3};
    int[][] rows = {row, {4, 5, 6}};
    Object copy = Data.copy(rows);
    row[0] = 9;
    Data.restore(rows, copy);
    assertThat(row).containsExactly(1, 2, 3);
    assertThat(Data.shape(rows)).isEqualTo("int[2][3]");
  }
}
