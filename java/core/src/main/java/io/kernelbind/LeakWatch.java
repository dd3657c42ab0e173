package io.kernelbind;

import io.kernelbind.internal.lifetime.Resource;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * For tests: notes the bindings, arrays and images that any thread makes while it is open, and
 * tells which of them have not been disposed of.
 */
public final class LeakWatch implements AutoCloseable {

  private final Set<Throwable> undisposed = Collections.synchronizedSet(new LinkedHashSet<>());

  private final Resource.Observer observer =
      new Resource.Observer() {
        @Override
        public void opened(Resource.Site site) {
          undisposed.add(site);
        }

        @Override
        public void disposed(Resource.Site site) {
          undisposed.remove(site);
        }
      };

  private LeakWatch() {}

  /** Starts to watch. */
  public static LeakWatch start() {
    var watch = new LeakWatch();
    Resource.OBSERVERS.add(watch.observer);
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
    Resource.OBSERVERS.remove(observer);
  }
}
