package io.kernelbind.signal;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Keeps the plans that were used last, up to a number of them and of their bytes. Thread-safe. */
final class Cache {
  static final int MOST_KEPT = 64;

  /** Says what to make. Equal keys make the same. */
  interface Key<P> {
    /** Makes the plan, and gives all that needs disposal to {@code parts}. */
    P make(Parts parts);
  }

  private static final class Entry {
    final Object plan;
    final Parts parts;

    /** Counts the calls that use it, and the cache while it is kept. */
    final AtomicInteger users = new AtomicInteger(2);

    Entry(Object plan, Parts parts) {
      this.plan = plan;
      this.parts = parts;
    }

    void release() {
      if (users.decrementAndGet() == 0) {
        parts.dispose();
      }
    }
  }

  private final Map<Key<?>, Entry> kept = new LinkedHashMap<>(16, 0.75f, true);
  private final Supplier<Parts> newParts;
  private final LongSupplier mostBytes;
  private long bytes;
  private volatile boolean closed;

  Cache(Supplier<Parts> newParts, LongSupplier mostBytes) {
    this.newParts = newParts;
    this.mostBytes = mostBytes;
  }

  /** Lends {@code work} the key's plan, which is made with no lock held if it is not kept. */
  <P> void with(Key<P> key, Consumer<P> work) {
    Entry found = find(key);
    Entry entry = found != null ? found : keep(key, make(key));
    try {
      @SuppressWarnings("unchecked") // An equal key has made it.
      P plan = (P) entry.plan;
      work.accept(plan);
    } finally {
      entry.release();
    }
  }

  private synchronized @Nullable Entry find(Key<?> key) {
    Entry entry = kept.get(key);
    if (entry != null) {
      entry.users.incrementAndGet();
    }
    return entry;
  }

  /** A plan outlasts the caller's batch, so it must not share that batch's failure. */
  private Entry make(Key<?> key) {
    Parts parts = newParts.get();
    try {
      return new Entry(Engine.outsideBatch(() -> key.make(parts)), parts);
    } catch (RuntimeException | Error e) {
      parts.dispose();
      throw e;
    }
  }

  private Entry keep(Key<?> key, Entry entry) {
    long limit = mostBytes.getAsLong();
    List<Entry> dropped = new ArrayList<>();
    synchronized (this) {
      if (closed || entry.parts.bytes() > limit || kept.putIfAbsent(key, entry) != null) {
        dropped.add(entry);
      } else {
        bytes += entry.parts.bytes();
      }
      for (Iterator<Entry> oldest = kept.values().iterator();
          kept.size() > MOST_KEPT || bytes > limit; ) {
        Entry old = oldest.next();
        oldest.remove();
        bytes -= old.parts.bytes();
        dropped.add(old);
      }
    }
    dropped.forEach(Entry::release);
    return entry;
  }

  boolean isClosed() {
    return closed;
  }

  /** Disposes of each plan as soon as no call uses it. */
  void close() {
    List<Entry> all;
    synchronized (this) {
      closed = true;
      all = List.copyOf(kept.values());
      kept.clear();
      bytes = 0;
    }
    all.forEach(Entry::release);
  }
}
