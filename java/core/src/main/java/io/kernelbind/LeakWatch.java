package io.kernelbind;

import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * For tests: notes the bindings, arrays and images that any thread makes while it is open, and
 * tells which of them have not been disposed of.
 */
public final class LeakWatch implements AutoCloseable {
  private static final List<LeakWatch> WATCHES = new CopyOnWriteArrayList<>();

  private final Set<Throwable> undisposed = Collections.synchronizedSet(new LinkedHashSet<>());

  private LeakWatch() {}

  /** Starts to watch. */
  public static LeakWatch start() {
    var watch = new LeakWatch();
    WATCHES.add(watch);
    return watch;
  }

  /**
   * One throwable for each thing that is still open or was left to the collector, oldest first. Its
   * message says what the thing is, and its stack trace where it was made.
   */
  public List<Throwable> undisposed() {
    return List.copyOf(undisposed);
  }

  /** Stops watching. What {@link #undisposed} gives no longer changes. */
  @Override
  public void close() {
    WATCHES.remove(this);
  }

  static void made(Throwable site) {
    WATCHES.forEach(watch -> watch.undisposed.add(site));
  }

  static void disposed(Throwable site) {
    WATCHES.forEach(watch -> watch.undisposed.remove(site));
  }
}
