package io.kernelbind.internal;

import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A map that forgets its least recently used entries beyond a count or a weight. Thread-safe. */
public final class BoundedCache<K, V> {
  private record Weighed<V>(V value, long weight) {}

  private final Map<K, Weighed<V>> entries = new LinkedHashMap<>(16, 0.75f, true);
  private final int maxCount;
  private final long maxWeight;
  private long weight;

  public BoundedCache(int maxCount, long maxWeight) {
    this.maxCount = maxCount;
    this.maxWeight = maxWeight;
  }

  public synchronized @Nullable V get(K key) {
    Weighed<V> entry = entries.get(key);
    return entry == null ? null : entry.value();
  }

  /** Stores a value, unless it alone is too heavy. */
  public synchronized void put(K key, V value, long valueWeight) {
    Weighed<V> old = entries.remove(key);
    weight -= old == null ? 0 : old.weight();
    if (valueWeight > maxWeight) {
      return;
    }
    entries.put(key, new Weighed<>(value, valueWeight));
    weight += valueWeight;
    Iterator<Weighed<V>> eldest = entries.values().iterator();
    while (entries.size() > maxCount || weight > maxWeight) {
      weight -= eldest.next().weight();
      eldest.remove();
    }
  }
}
