package io.kernelbind.internal.translation;

import io.kernelbind.internal.memory.Region;
import java.lang.ref.Reference;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/**
 * The code that one kernel has been given for the classes of its calls. Thread-safe.
 *
 * <p>A variant refers to classes, and must not keep their loaders. So it is found through weak
 * references, and is held only by the youngest of those classes. Where their loaders are unrelated
 * any may go first, and it is held softly.
 */
final class Variants {
  /** For one class of the first object among the arguments. */
  private static final int MOST_KEPT = 32;

  private static final ClassValue<Set<Object>> HELD =
      new ClassValue<>() {
        @Override
        protected Set<Object> computeValue(Class<?> type) {
          return ConcurrentHashMap.newKeySet();
        }
      };

  /** The newest comes first. */
  private final ClassValue<List<Reference<Variant>>> known =
      new ClassValue<>() {
        @Override
        protected List<Reference<Variant>> computeValue(Class<?> type) {
          return new CopyOnWriteArrayList<>();
        }
      };

  private List<Reference<Variant>> listFor(@Nullable Object[] arguments) {
    for (Object argument : arguments) {
      if (argument != null && !(argument instanceof Region || argument instanceof Long)) {
        return known.get(argument.getClass());
      }
    }
    return known.get(Variants.class);
  }

  List<Variant> of(@Nullable Object[] arguments) {
    var found = new ArrayList<Variant>(2);
    for (Reference<Variant> reference : listFor(arguments)) {
      Variant variant = reference.get();
      if (variant != null) {
        found.add(variant);
      }
    }
    return found;
  }

  synchronized void add(@Nullable Object[] arguments, Variant variant) {
    List<Reference<Variant>> list = listFor(arguments);
    boolean isHeld =
        variant.kinds.areOneFamily() && HELD.get(variant.kinds.youngest()).add(variant);
    list.removeIf(reference -> reference.refersTo(null));
    list.add(0, isHeld ? new WeakReference<>(variant) : new SoftReference<>(variant));
    Variant oldest = list.size() > MOST_KEPT ? list.remove(MOST_KEPT).get() : null;
    if (oldest != null) {
      HELD.get(oldest.kinds.youngest()).remove(oldest);
    }
  }
}
