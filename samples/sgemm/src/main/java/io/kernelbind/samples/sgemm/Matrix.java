package io.kernelbind.samples.sgemm;

import java.util.SplittableRandom;

/** Floats in a Java array, row by row. */
final class Matrix {
  private static final int MOST_ELEMENTS = 1 << 30;

  final int rows;
  final int columns;
  final float[] values;

  Matrix(int rows, int columns) {
    if ((long) rows * columns > MOST_ELEMENTS) {
      throw new IllegalArgumentException(
          "a matrix of " + rows + "x" + columns + " has more than " + MOST_ELEMENTS + " elements");
    }
    this.rows = rows;
    this.columns = columns;
    this.values = new float[rows * columns];
  }

  /** Returns a matrix of numbers from -1 to 1. */
  static Matrix random(int rows, int columns, long seed) {
    var matrix = new Matrix(rows, columns);
    var random = new SplittableRandom(seed);
    for (int i = 0; i < matrix.values.length; i++) {
      matrix.values[i] = random.nextFloat(-1, 1);
    }
    return matrix;
  }

  /**
   * Says how far this is from {@code a b}, relative to its size. It compares what the two do to a
   * random vector, which takes far less time than a second product would.
   */
  double errorAsProductOf(Matrix a, Matrix b) {
    double[] probe = new SplittableRandom(0).doubles(columns, -1, 1).toArray();
    double[] expected = a.times(b.times(probe));
    double[] actual = times(probe);
    double error = 0;
    double size = Double.MIN_NORMAL;
    for (int i = 0; i < rows; i++) {
      error = Math.hypot(error, actual[i] - expected[i]);
      size = Math.hypot(size, expected[i]);
    }
    return error / size;
  }

  private double[] times(double[] vector) {
    double[] result = new double[rows];
    for (int i = 0; i < rows; i++) {
      for (int j = 0; j < columns; j++) {
        result[i] += values[i * columns + j] * vector[j];
      }
    }
    return result;
  }
}
