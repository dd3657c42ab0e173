package io.kernelbind.internal.memory;

import io.kernelbind.internal.ReuseCounter;
import io.kernelbind.internal.jni.CommandOptions;
import io.kernelbind.internal.jni.GarbageCollector;
import io.kernelbind.internal.jni.Protocol.Way;
import io.kernelbind.internal.lifetime.DeviceContext;
import java.util.Map;
import java.util.WeakHashMap;

/**
 * Numbers the large arrays that are used again and again, so that the native library can know them
 * without holding them. A number is never given to a second array. Thread-safe.
 */
public final class Identities {
  private static final long LEAST_BYTES = 128 << 10;

  /** A weak reference keeps G1 from freeing a large array early, so passing ones get none. */
  private static final int LEAST_USES = 3;

  private static final ReuseCounter USES = new ReuseCounter(4096, 1);

  /** An array is equal only to itself. */
  private static final Map<Object, Long> KNOWN = new WeakHashMap<>();

  private static long latest;

  private Identities() {}

  /** One native library serves every class loader, so each has numbers of its own. */
  public static synchronized void startAt(long loader) {
    latest = loader << 40;
  }

  /** Counts a use of the region. Returns its array's number, or zero if it has none. */
  public static long visit(Region region, DeviceContext device, CommandOptions options) {
    boolean worthwhile =
        options.transfer() == Way.REGISTERED
            || (region.bytes >= LEAST_BYTES && !device.hasUnifiedMemory());
    return worthwhile && GarbageCollector.CURRENT.registrable() && region.isWholeArray()
        ? visit(region.base)
        : 0;
  }

  private static synchronized long visit(Object array) {
    if (!KNOWN.containsKey(array) && USES.count(System.identityHashCode(array)) >= LEAST_USES) {
      KNOWN.put(array, ++latest);
    }
    return find(array);
  }

  /** Returns zero for what has no number. */
  public static synchronized long find(Object array) {
    return KNOWN.getOrDefault(array, 0L);
  }
}
