package io.kernelbind.internal;

/**
 * Counts how often each array has been seen, in a table of a fixed size. It knows arrays by their
 * identity hashes alone, since even a weak reference keeps G1 from freeing a large array early. Not
 * thread-safe.
 */
public final class ReuseCounter {
  private final int[] hashes;
  private final long[] counts;
  private final int ways;
  private int nextWay;

  /**
   * An array may take any of {@code ways} places, and replaces the one there that was seen least.
   * Both numbers are powers of two.
   */
  public ReuseCounter(int size, int ways) {
    this.hashes = new int[size];
    this.counts = new long[size];
    this.ways = ways;
  }

  /** Counts one more use of the array with this identity hash, and returns the number so far. */
  public long count(int hash) {
    int set = (hash * ways) & (hashes.length - 1);
    for (int place = set; place < set + ways; place++) {
      if (hashes[place] == hash) {
        return ++counts[place];
      }
    }
    int rarest = set + nextWay;
    for (int step = 1; step < ways; step++) {
      int place = set + ((nextWay + step) & (ways - 1));
      rarest = counts[place] < counts[rarest] ? place : rarest;
    }
    // Among equals the places take turns, which gives a newcomer time to be seen again.
    nextWay = (rarest + 1) % ways;
    hashes[rarest] = hash;
    counts[rarest] = 1;
    return 1;
  }
}
