package io.kernelbind.testing;

import java.util.List;
import java.util.stream.Stream;

/** Chooses between the everyday counts and those of {@code ./dev test --full}. */
public final class Scale {
  private Scale() {}

  public static boolean isFull() {
    return Boolean.getBoolean("test.full");
  }

  /** Whether this is the run in which every device is isolated. */
  public static boolean isIsolated() {
    return System.getenv("KERNELBIND_ISOLATE") != null;
  }

  /** Whether this is the run on Mesa's driver. */
  public static boolean isOnRusticl() {
    return System.getenv("RUSTICL_ENABLE") != null;
  }

  public static int of(int everyday, int full) {
    return isFull() ? full : everyday;
  }

  /** The everyday choice of JDKs for a slow test, and every JDK under {@code --full}. */
  public static List<Jdk> jdks(Jdk... everyday) {
    return isFull() ? Jdk.all() : Stream.of(everyday).distinct().toList();
  }
}
