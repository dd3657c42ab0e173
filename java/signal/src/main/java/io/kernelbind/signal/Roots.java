package io.kernelbind.signal;

import java.util.Arrays;

/** Roots of unity, exp(-2 pi i k / n), and a table of them that grows. */
final class Roots {
  private double[] parts = new double[64];
  private int count;

  /** The cosine of k / n turns. The angle is first brought below an eighth, with no rounding. */
  static double cos(long k, long n) {
    return sin(4 * k + n, 4 * n);
  }

  /** The sine of k / n turns, in the same way. */
  static double sin(long k, long n) {
    long quarters = (8 * k + n) / (2 * n);
    double rest = Math.PI / 2 * ((double) (4 * k - quarters * n) / n);
    double value = quarters % 2 == 0 ? Math.sin(rest) : Math.cos(rest);
    return quarters % 4 < 2 ? value : -value;
  }

  /** The number of roots so far, which is the index of the next. */
  int count() {
    return count;
  }

  void add(long k, long n) {
    put(cos(k, n), -sin(k, n));
  }

  /**
   * Adds a root less 1. For a small angle that keeps many more digits, so a root times it, plus
   * that root, is as accurate as one from a full table.
   */
  void addLessOne(long k, long n) {
    double half = sin(k, 2 * n);
    put(-2 * half * half, -sin(k, n));
  }

  /** Real and imaginary parts in turn. It is never empty, since a kernel needs an argument. */
  double[] toArray() {
    return Arrays.copyOf(parts, 2 * Math.max(1, count));
  }

  private void put(double real, double imaginary) {
    if (2 * count == parts.length) {
      parts = Arrays.copyOf(parts, Math.multiplyExact(2, parts.length));
    }
    parts[2 * count] = real;
    parts[2 * count + 1] = imaginary;
    count++;
  }
}
