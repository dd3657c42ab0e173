package io.kernelbind.samples.ultrasound;

import java.nio.FloatBuffer;
import java.util.Arrays;

/** The amplitude of the pressure at each point of a grid. */
final class Field {
  private final Grid grid;
  private final double[] amplitudes;

  Field(Grid grid, FloatBuffer real, FloatBuffer imaginary) {
    this.grid = grid;
    this.amplitudes = new double[grid.points()];
    Arrays.setAll(amplitudes, i -> Math.hypot(real.get(i), imaginary.get(i)));
  }

  Grid grid() {
    return grid;
  }

  double at(int column, int row) {
    return amplitudes[row * grid.columns() + column];
  }

  /** Interpolates between the points. Outside the grid it returns NaN. */
  double between(double z, double x) {
    double column = (z - grid.nearest()) / grid.step();
    double row = x / grid.step() + grid.axis();
    if (column < 0 || row < 0 || column >= grid.columns() - 1 || row >= grid.rows() - 1) {
      return Double.NaN;
    }
    int i = (int) column;
    int j = (int) row;
    double lower = at(i, j) + (column - i) * (at(i + 1, j) - at(i, j));
    double upper = at(i, j + 1) + (column - i) * (at(i + 1, j + 1) - at(i, j + 1));
    return lower + (row - j) * (upper - lower);
  }

  double peak() {
    return Arrays.stream(amplitudes).max().orElseThrow();
  }

  /** Returns the largest difference from the closed form on the axis, relative to the peak. */
  double errorOnAxis(Transducer bowl) {
    double error = 0;
    for (int column = 0; column < grid.columns(); column++) {
      error = Math.max(error, Math.abs(at(column, grid.axis()) - bowl.onAxis(grid.z(column))));
    }
    return error / peak();
  }

  boolean sameAs(Field other) {
    return Arrays.equals(amplitudes, other.amplitudes);
  }
}
