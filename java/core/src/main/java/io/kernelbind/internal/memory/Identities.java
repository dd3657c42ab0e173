package io.kernelbind.internal.memory;

import io.kernelbind.internal.ReuseCounter;
import io.kernelbind.internal.jni.CommandOptions;
import io.kernelbind.internal.jni.GarbageCollector;
import io.kernelbind.internal.jni.Protocol.Way;
import io.kernelbind.internal.lifetime.DeviceContext;
import java.lang.ref.WeakReference;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * Numbers the large arrays that are used again and again, so that the native library can know them
 * without holding them. A number is never given to a second array. A race or a collision may cost
 * an array its number, which costs only speed.
 */
public final class Identities {
  private static final long LEAST_BYTES = 128 << 10;

  /** A weak reference keeps G1 from freeing a large array early, so passing ones get none. */
  private static final int LEAST_USES = 3;

  private static final int PROBES = 4;

  private static final ReuseCounter USES = new ReuseCounter(4096, 1);

  private static final AtomicReferenceArray<@Nullable Known> KNOWN =
      new AtomicReferenceArray<>(1024);
  private static final AtomicLong NUMBERS = new AtomicLong();

  private static final class Known extends WeakReference<Object> {
    final long number = NUMBERS.incrementAndGet();

    Known(Object array) {
      super(array);
    }
  }

  private Identities() {}

  /** One native library serves every class loader, so each has numbers of its own. */
  public static void startAt(long loader) {
    NUMBERS.set(loader << 40);
  }

  /** Counts a use of the region. Returns its array's number, or zero if it has none. */
  public static long visit(Region region, DeviceContext device, CommandOptions options) {
    boolean worthwhile =
        options.transfer() == Way.REGISTERED
            || (region.bytes >= LEAST_BYTES && !device.hasUnifiedMemory());
    if (!worthwhile || !GarbageCollector.CURRENT.registrable() || !region.isWholeArray()) {
      return 0;
    }
    long number = find(region.base);
    return number != 0 || USES.count(region.base) < LEAST_USES ? number : admit(region.base);
  }

  public static long find(Object array) {
    for (int probe = 0; probe < PROBES; probe++) {
      Known known = KNOWN.get(place(array, probe));
      if (known != null && known.refersTo(array)) {
        return known.number;
      }
    }
    return 0;
  }

  /** Takes a place that is free, or else that of the oldest array. */
  private static long admit(Object array) {
    int best = 0;
    long oldest = Long.MAX_VALUE;
    for (int probe = 0; probe < PROBES; probe++) {
      Known known = KNOWN.get(place(array, probe));
      long age = known == null || known.refersTo(null) ? 0 : known.number;
      if (age < oldest) {
        oldest = age;
        best = probe;
      }
    }
    var known = new Known(array);
    KNOWN.set(place(array, best), known);
    return known.number;
  }

  private static int place(Object array, int probe) {
    return (System.identityHashCode(array) + probe) & (KNOWN.length() - 1);
  }
}
