package io.kernelbind.internal.telemetry;

import org.jspecify.annotations.Nullable;

/**
 * Counts durations in 32 buckets for each power of two, so a bucket's middle is within 2% of its
 * values. A power of two takes memory once it is seen. Not thread-safe.
 */
public final class Histogram {
  private static final int BITS = 5;
  private static final int COLUMNS = 1 << BITS;

  private final long[] @Nullable [] rows = new long[Long.SIZE - BITS][];
  private long count;
  private long sum;
  private long least = Long.MAX_VALUE;
  private long most;

  /** Counts a duration, which is not negative. */
  void add(long nanos) {
    int row = Math.max(0, Long.SIZE - BITS - Long.numberOfLeadingZeros(nanos));
    row(row)[(int) (nanos >>> Math.max(0, row - 1)) & (COLUMNS - 1)]++;
    count++;
    sum += nanos;
    least = Math.min(least, nanos);
    most = Math.max(most, nanos);
  }

  /** Adds another's counts, or with a {@code sign} of -1 takes them away. */
  void add(Histogram other, int sign) {
    for (int row = 0; row < rows.length; row++) {
      long[] theirs = other.rows[row];
      if (theirs != null) {
        long[] ours = row(row);
        for (int column = 0; column < COLUMNS; column++) {
          ours[column] += sign * theirs[column];
        }
      }
    }
    count += sign * other.count;
    sum += sign * other.sum;
    least = Math.min(least, other.least);
    most = Math.max(most, other.most);
  }

  public long count() {
    return count;
  }

  public long sum() {
    return sum;
  }

  /** Returns the nearest-rank percentile, or 0 if nothing was counted. */
  public long percentile(double percent) {
    long rank = Math.max(1, (long) Math.ceil(percent * count / 100));
    for (int row = 0; row < rows.length; row++) {
      long[] counts = rows[row];
      for (int column = 0; counts != null && column < COLUMNS; column++) {
        rank -= counts[column];
        if (rank <= 0) {
          return Math.max(least, Math.min(most, middle(row, column)));
        }
      }
    }
    return most;
  }

  private static long middle(int row, int column) {
    if (row == 0) {
      return column;
    }
    long width = 1L << (row - 1);
    return (COLUMNS + column) * width + width / 2;
  }

  private long[] row(int index) {
    long[] row = rows[index];
    if (row == null) {
      row = new long[COLUMNS];
      rows[index] = row;
    }
    return row;
  }
}
