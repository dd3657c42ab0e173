package io.kernelbind;

import java.util.Optional;

/**
 * Spots an array that one parameter uploads again and again. It watches several at a time, since
 * each calling thread may bring its own. It knows them by identity hash alone: even a weak
 * reference would keep G1 from freeing a large one early. Not thread-safe.
 */
final class Repeats {
  /** A smaller array costs too little to be worth advice. */
  static final long LEAST_BYTES = 1024;

  private static final int LEAST_TIMES = 10;
  private static final int WATCHED = 32;

  private final int[] hashes = new int[WATCHED];
  private final long[] times = new long[WATCHED];
  private int newest;
  private long mostTimes;
  private long mostVolume;

  void add(Object array, long bytes) {
    long seen = ++times[place(System.identityHashCode(array))];
    if (seen >= LEAST_TIMES && seen * bytes > mostVolume) {
      mostTimes = seen;
      mostVolume = seen * bytes;
    }
  }

  /** Returns the costliest repeated array so far. */
  Optional<Tally.Repeat> worst() {
    return mostTimes == 0 ? Optional.empty() : Optional.of(new Tally.Repeat(mostTimes, mostVolume));
  }

  /** A newcomer replaces the array that was seen least; places take turns among equals. */
  private int place(int hash) {
    int weakest = newest;
    for (int back = 0; back < WATCHED; back++) {
      int place = (newest + WATCHED - back) % WATCHED;
      if (hashes[place] == hash) {
        return place;
      }
      if (times[place] <= times[weakest]) {
        weakest = place;
      }
    }
    hashes[weakest] = hash;
    times[weakest] = 0;
    newest = weakest;
    return weakest;
  }
}
