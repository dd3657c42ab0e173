package io.kernelbind.internal.jni;

import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.function.LongSupplier;

/**
 * What the garbage collector allows. One that is not known allows nothing.
 *
 * @param pinsFree whether a pinned array holds up no other thread
 * @param registrable whether arrays move only in collections that {@code collections} counts
 * @param collections the number of collections so far, or -1
 */
public record GarbageCollector(boolean pinsFree, boolean registrable, LongSupplier collections) {
  public static final GarbageCollector CURRENT = find();

  private static GarbageCollector find() {
    try {
      return Beans.ask();
    } catch (LinkageError noManagement) {
      // The module is absent, or the JDK cannot start it, as when the locale cannot encode the
      // name of the working folder.
      return new GarbageCollector(false, false, () -> -1);
    }
  }

  /** Needs the module {@code java.management}. */
  private static final class Beans {
    static GarbageCollector ask() {
      var beans =
          ManagementFactory.getGarbageCollectorMXBeans().toArray(GarbageCollectorMXBean[]::new);
      String name = beans.length == 0 ? "" : beans[0].getName();
      boolean g1 = name.startsWith("G1 ");
      boolean pinsFree = (g1 && Runtime.version().feature() >= 22) || name.startsWith("Shenandoah");
      return new GarbageCollector(pinsFree, g1, () -> count(beans));
    }

    private static long count(GarbageCollectorMXBean[] beans) {
      long count = 0;
      for (GarbageCollectorMXBean bean : beans) {
        count += bean.getCollectionCount();
      }
      return count;
    }
  }
}
