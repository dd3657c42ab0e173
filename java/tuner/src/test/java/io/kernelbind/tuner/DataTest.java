package io.kernelbind.tuner;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class DataTest {
  record Point(float x, int id) {}

  @Test
  void onlyFloatsMayDifferAndOnlyByTheTolerance() {
    assertThat(
            Data.difference(
                new float[] {100.001f, 0.001f, Float.NaN}, new float[] {100, 0, Float.NaN}, 1e-4))
        .isNull();
    assertThat(Data.difference(new float[] {100, 1}, new float[] {100, 0}, 1e-4))
        .isEqualTo("[1] is 1.0, not 0.0");
    assertThat(Data.difference(1.0, Double.POSITIVE_INFINITY, 1e-4)).isNotNull();
    assertThat(Data.difference(new double[] {Double.NaN}, new double[] {1}, 1e-4)).isNotNull();
    assertThat(Data.difference(new int[][] {{1, 100_001}}, new int[][] {{1, 100_000}}, 1e-4))
        .startsWith("[0][1]");
    assertThat(Data.difference(new Point(1.00001f, 2), new Point(1, 2), 1e-4)).isNull();
    assertThat(Data.difference(new Point(1, 3), new Point(1, 2), 1e-4)).contains("is 3, not 2");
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
