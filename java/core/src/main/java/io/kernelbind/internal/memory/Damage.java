package io.kernelbind.internal.memory;

import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** The parts of an allocation that hold rubbish, because a call that was writing them failed. */
public final class Damage {
  private record Part(long end, Throwable cause) {}

  /** By their starts. None overlaps another. */
  private final NavigableMap<Long, Part> parts = new TreeMap<>();

  private volatile boolean exists;

  /** Whether Java may write the memory unseen, so that nothing tells when it is sound again. */
  private boolean unknowable;

  public boolean exists() {
    return exists;
  }

  /** Throws if any of the bytes hold rubbish. */
  public synchronized void check(long start, long bytes) {
    Map.Entry<Long, Part> last = parts.lowerEntry(start + bytes);
    if (bytes > 0 && last != null && last.getValue().end > start) {
      Throwable cause = last.getValue().cause;
      throw new IllegalStateException(
          "it holds rubbish, since a call that was writing it has failed; write it again. "
              + cause.getMessage(),
          cause);
    }
  }

  /** What is rubbish already keeps its first cause. */
  public synchronized void spoil(long start, long bytes, Throwable cause) {
    var within = new TreeMap<>(between(start, start + bytes));
    within.put(start + bytes, new Part(start + bytes, cause));
    long at = start;
    for (Map.Entry<Long, Part> next : within.entrySet()) {
      if (at < next.getKey() && !unknowable) {
        parts.put(at, new Part(next.getKey(), cause));
        exists = true;
      }
      at = next.getValue().end;
    }
  }

  /** For bytes that have all been written. */
  public synchronized void mend(long start, long bytes) {
    between(start, start + bytes).clear();
    exists = !parts.isEmpty();
  }

  /** A view of the parts between two places, at which any that cross them are cut in two. */
  private Map<Long, Part> between(long start, long end) {
    for (long place : new long[] {start, end}) {
      Map.Entry<Long, Part> before = parts.lowerEntry(place);
      if (before != null && before.getValue().end > place) {
        parts.put(place, before.getValue());
        parts.put(before.getKey(), new Part(place, before.getValue().cause));
      }
    }
    return parts.subMap(start, end);
  }

  /** For a host array of which Java has been given a view. */
  synchronized void giveUp() {
    unknowable = true;
    mend(0, Long.MAX_VALUE);
  }
}
