package io.kernelbind.internal.lifetime;

import java.util.concurrent.atomic.AtomicLong;

/**
 * Counts native memory that only a garbage collection may free. As the JDK does for direct buffers,
 * it asks for one when too much has piled up, and then not again until what survived has doubled.
 */
public final class CollectionTrigger {
  private static final long LEAST = 256 << 20;

  private final AtomicLong bytes = new AtomicLong();
  private final AtomicLong survived = new AtomicLong();

  public void add(long change) {
    bytes.addAndGet(change);
  }

  /** Reclaims the unreachable if more than is {@code tolerated} has piled up. */
  public void collectIfOver(long tolerated) {
    long held = bytes.get();
    long before = survived.get();
    if (held > Math.max(Math.max(LEAST, tolerated), 2 * before)
        && survived.compareAndSet(before, held)) {
      Resource.collect();
      survived.set(bytes.get());
    }
  }
}
