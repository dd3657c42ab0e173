package io.kernelbind;

import io.kernelbind.internal.Checks;
import io.kernelbind.internal.lifetime.Leaks;
import io.kernelbind.internal.lifetime.Resource;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * For tests: notes the bindings, arrays and images that any thread makes while it is open, and
 * tells which of them have not been disposed of. It leaves out the members of a {@link Scope} that
 * is older than itself.
 */
public final class LeakWatch implements AutoCloseable {
  private final long date = Leaks.nextDate();
  private final Set<Resource.Site> undisposed = Collections.synchronizedSet(new LinkedHashSet<>());
  private volatile @Nullable List<Throwable> atClose;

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
   * Makes something that no watch reports, such as a binding in a cache that lasts as long as the
   * JVM. That holds for all that this thread makes in {@code make}, and for the later members of
   * the scopes among it.
   */
  public static <T> T exempt(Supplier<T> make) {
    return Leaks.exempt(Checks.given(make, "the supplier"));
  }

  /**
   * One throwable for each thing that is still open or was left to the collector, oldest first. Its
   * message says what the thing is, and its stack trace where it was made.
   */
  public List<Throwable> undisposed() {
    List<Throwable> last = atClose;
    return last != null
        ? last
        : List.copyOf(
            List.copyOf(undisposed).stream().filter(site -> site.date() >= date).toList());
  }

  /** Stops watching. What {@link #undisposed} gives no longer changes. */
  @Override
  public void close() {
    Resource.OBSERVERS.remove(observer);
    atClose = undisposed();
  }
}
