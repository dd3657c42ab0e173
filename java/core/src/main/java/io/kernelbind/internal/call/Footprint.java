package io.kernelbind.internal.call;

import io.kernelbind.internal.jni.Protocol.Mode;
import io.kernelbind.internal.memory.Region;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The memory that a batch or a background call still uses after its caller has gone on.
 *
 * <p>All footprints lie in one table, in which {@link Ordering} looks up each new use of memory.
 * Only its job changes a footprint.
 */
public final class Footprint {
  /** A job with a footprint. */
  interface Owner {
    long ticket();

    /** Whether the device can hold a command of this mode back behind it, so that nobody waits. */
    boolean canBeFollowedIn(Mode mode);

    /** Lets the calling thread have a region of the footprint, as far as this job can see to it. */
    void handOver(Region region);

    /** Whether it lasts until its user ends it. */
    default boolean isLoan() {
      return false;
    }
  }

  /**
   * One extent of a {@code whole} region in a footprint. A footprint's uses are linked, so that
   * clearing needs no heap.
   */
  record Use(
      Footprint footprint,
      Region whole,
      Region region,
      boolean written,
      Key key,
      @Nullable Use next) {}

  /**
   * Sorts uses by their base, by whether they write, by the power of two of their length, and then
   * by their start. So those that overlap a region are found without looking at many that do not.
   */
  private record Key(long group, long start, long serial) implements Comparable<Key> {
    static long group(Region region, boolean written, int power) {
      return (long) System.identityHashCode(region.base) << 7 | (written ? 64 : 0) | power;
    }

    @Override
    public int compareTo(Key other) {
      int order =
          group != other.group
              ? Long.compare(group, other.group)
              : Long.compare(start, other.start);
      return order != 0 ? order : Long.compare(serial, other.serial);
    }
  }

  private static final TreeMap<Key, Use> TABLE = new TreeMap<>();
  private static volatile int tableSize;
  private static long serials;

  final Owner owner;
  private final Map<Region, Use> uses = new HashMap<>();
  private @Nullable Use newest;

  Footprint(Owner owner) {
    this.owner = owner;
  }

  void add(Region used, boolean written) {
    for (Region region : used.extents()) {
      Use known = uses.get(region);
      if (region.bytes > 0
          && (known == null || (written && !known.written) || !known.region.isOpen())) {
        removeExtent(region);
        int power = Long.SIZE - 1 - Long.numberOfLeadingZeros(region.bytes);
        synchronized (TABLE) {
          var key = new Key(Key.group(region, written, power), region.start, ++serials);
          newest = new Use(this, used, region, written, key, newest);
          uses.put(region, newest);
          TABLE.put(key, newest);
          tableSize = TABLE.size();
        }
      }
    }
  }

  boolean has(Region extent) {
    return uses.containsKey(extent);
  }

  void remove(Region used) {
    used.extents().forEach(this::removeExtent);
    while (newest != null && !uses.containsKey(newest.region)) {
      newest = newest.next;
    }
  }

  private void removeExtent(Region region) {
    Use use = uses.remove(region);
    if (use != null) {
      unlist(use);
    }
  }

  void clear() {
    for (Use use = newest; use != null; use = use.next) {
      unlist(use);
    }
  }

  private static void unlist(Use use) {
    synchronized (TABLE) {
      TABLE.remove(use.key);
      tableSize = TABLE.size();
    }
  }

  /** Whether no other job uses any memory. Only for a footprint that has not been cleared. */
  boolean isAlone() {
    return tableSize == uses.size();
  }

  static boolean noneExists() {
    return tableSize == 0;
  }

  /** The uses, by any job, that overlap a new one where either of the two writes. */
  static List<Use> conflicts(Region used, boolean written) {
    if (noneExists()) {
      return List.of();
    }
    var found = new ArrayList<Use>();
    synchronized (TABLE) {
      if (used.isHidden()) {
        TABLE.values().stream().filter(use -> use.written).forEach(found::add);
      }
      for (Region region : used.extents()) {
        Key next = TABLE.ceilingKey(new Key(Key.group(region, !written, 0), 0, 0));
        while (next != null && next.group <= Key.group(region, true, 63)) {
          long longest = -1L >>> (63 - (next.group & 63));
          var from = new Key(next.group, region.start - longest, 0);
          var to = new Key(next.group, region.start + region.bytes, 0);
          for (Use use : TABLE.subMap(from, to).values()) {
            if (use.region.overlaps(region)) {
              found.add(use);
            }
          }
          next = TABLE.ceilingKey(new Key(next.group + 1, 0, 0));
        }
      }
    }
    return found;
  }
}
