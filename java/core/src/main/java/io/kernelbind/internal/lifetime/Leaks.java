package io.kernelbind.internal.lifetime;

import io.kernelbind.KernelbindException;
import java.lang.System.Logger.Level;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Reports what was dropped without being disposed of, once for each place that made it. */
final class Leaks {
  private static final int MOST_SITES = 1024;
  private static final String API = KernelbindException.class.getPackageName();

  /** The first frame outside the library may be in a factory, so two name a place. */
  private static final int SITE_FRAMES = 2;

  private static final Set<List<String>> REPORTED = ConcurrentHashMap.newKeySet();

  private Leaks() {}

  static boolean anySeen() {
    return !REPORTED.isEmpty();
  }

  static void report(String what, Throwable site) {
    List<String> place =
        Arrays.stream(site.getStackTrace())
            .dropWhile(Leaks::isOwn)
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

  /** The drop-in's frames count as the library's. */
  private static boolean isOwn(StackTraceElement frame) {
    String name = frame.getClassName();
    return name.substring(0, Math.max(0, name.lastIndexOf('.'))).equals(API)
        || name.startsWith(API + ".internal.")
        || name.startsWith("com.aparapi.");
  }
}
