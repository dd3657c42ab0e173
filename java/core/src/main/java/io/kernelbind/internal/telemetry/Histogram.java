package io.kernelbind.internal.telemetry;

import java.util.Arrays;

/**
 * Counts durations in 32 buckets for each power of two, so a bucket's middle is within 2% of its
 * values. It has buckets up to the longest duration seen. Not thread-safe.
 */
public final class Histogram {
  private static final int BITS = 5;
  private static final int COLUMNS = 1 << BITS;

  private long[] buckets = {};
  private long count;
  private long sum;
  private long least = Long.MAX_VALUE;
  private long most;

  /** Counts a duration, which is not negative. */
  void add(long nanos) {
    int row = Math.max(0, Long.SIZE - BITS - Long.numberOfLeadingZeros(nanos));
    int bucket = row * COLUMNS + ((int) (nanos >>> Math.max(0, row - 1)) & (COLUMNS - 1));
    growTo((row + 1) * COLUMNS);
    buckets[bucket]++;
    count++;
    sum += nanos;
    least = Math.min(least, nanos);
    most = Math.max(most, nanos);
  }

  /** Adds another's counts, or with a {@code sign} of -1 takes them away. */
  void add(Histogram other, int sign) {
    growTo(other.buckets.length);
    for (int bucket = 0; bucket < other.buckets.length; bucket++) {
      buckets[bucket] += sign * other.buckets[bucket];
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
    for (int bucket = 0; bucket < buckets.length; bucket++) {
      rank -= buckets[bucket];
      if (rank <= 0) {
        return Math.max(least, Math.min(most, middle(bucket / COLUMNS, bucket % COLUMNS)));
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

  private void growTo(int length) {
    if (buckets.length < length) {
      buckets = Arrays.copyOf(buckets, length);
    }
  }
}
