package io.kernelbind.internal.lifetime;

import java.lang.System.Logger.Level;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/**
 * Reports what was dropped without being disposed of, once for each place that made it, and dates
 * things so that a leak watch can tell which are its business.
 */
public final class Leaks {
  private static final int MOST_SITES = 1024;
  private static final Pattern LIBRARY_CLASS =
      Pattern.compile(
          "io\\.kernelbind\\.((algorithms|signal|spark|tuner)\\.)?[^.]+"
              + "|(io\\.kernelbind\\.internal|com\\.aparapi)\\..+");

  /** The first frame outside the library may be in a factory, so two name a place. */
  private static final int SITE_FRAMES = 2;

  private static final Set<List<String>> REPORTED = ConcurrentHashMap.newKeySet();

  private static final AtomicLong WATCHES = new AtomicLong();
  private static final Set<Thread> EXEMPT = ConcurrentHashMap.newKeySet();

  private Leaks() {}

  /** Starts a new date for a watch. What was made before has a lesser one. */
  public static long nextDate() {
    return WATCHES.incrementAndGet();
  }

  /** The date of what this thread makes now. */
  static long date() {
    return EXEMPT.contains(Thread.currentThread()) ? 0 : WATCHES.get();
  }

  /** Dates what {@code make} makes before every watch. */
  public static <T> T exempt(Supplier<T> make) {
    boolean outermost = EXEMPT.add(Thread.currentThread());
    try {
      return make.get();
    } finally {
      if (outermost) {
        EXEMPT.remove(Thread.currentThread());
      }
    }
  }

  static boolean anySeen() {
    return !REPORTED.isEmpty();
  }

  static void report(String what, Throwable site) {
    List<String> place =
        Arrays.stream(site.getStackTrace())
            .dropWhile(frame -> LIBRARY_CLASS.matcher(frame.getClassName()).matches())
            .limit(SITE_FRAMES)
            .map(StackTraceElement::toString)
            .toList();
    if (REPORTED.size() < MOST_SITES && REPORTED.add(place)) {
      String message =
          what
              + " was never disposed of, and has been reclaimed. Call dispose(), or use"
              + " try-with-resources. More from the same place will not be reported.";
      System.getLogger("io.kernelbind").log(Level.WARNING, message, site);
    }
  }
}
