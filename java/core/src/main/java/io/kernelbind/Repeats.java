package io.kernelbind;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Spots an array that one parameter uploads again and again. It watches a few arrays at a time,
 * weakly, since each calling thread may bring its own. Not thread-safe.
 */
final class Repeats {
  /** A smaller array costs too little to be worth advice. */
  static final long LEAST_BYTES = 1024;

  private static final int LEAST_TIMES = 10;
  private static final int WATCHED = 8;

  private final List<Watch> watches = new ArrayList<>();
  private long mostTimes;
  private long mostVolume;

  void add(Object array, long bytes) {
    Watch watch = watch(array);
    watch.times++;
    watch.volume += bytes;
    if (watch.times >= LEAST_TIMES && watch.volume > mostVolume) {
      mostTimes = watch.times;
      mostVolume = watch.volume;
    }
  }

  /** Returns the costliest repeated array so far, even if it has been collected since. */
  Optional<Tally.Repeat> worst() {
    return mostTimes == 0 ? Optional.empty() : Optional.of(new Tally.Repeat(mostTimes, mostVolume));
  }

  private Watch watch(Object array) {
    int weakest = 0;
    long fewest = Long.MAX_VALUE;
    for (int i = 0; i < watches.size(); i++) {
      Watch watch = watches.get(i);
      if (watch.refersTo(array)) {
        return watch;
      }
      long times = watch.refersTo(null) ? 0 : watch.times;
      if (times < fewest) {
        fewest = times;
        weakest = i;
      }
    }
    var watch = new Watch(array);
    if (watches.size() < WATCHED) {
      watches.add(watch);
    } else {
      watches.set(weakest, watch);
    }
    return watch;
  }

  private static final class Watch extends WeakReference<Object> {
    long times;
    long volume;

    Watch(Object array) {
      super(array);
    }
  }
}
