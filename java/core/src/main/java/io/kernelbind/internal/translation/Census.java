package io.kernelbind.internal.translation;

import java.lang.reflect.Field;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Finds the classes in the pool's slots, while the compiler is still naming more of those. */
final class Census {
  private final Map<Slot, Set<Class<?>>> seen;
  private final Set<Object> counted = Collections.newSetFromMap(new IdentityHashMap<>());
  private final Map<Class<?>, List<Object>> members = new HashMap<>();
  private final Map<Class<?>, List<Slot>> followed = new HashMap<>();
  private final ArrayDeque<Object> waiting = new ArrayDeque<>();

  /** It adds to what earlier calls have shown. */
  Census(Map<Slot, Set<Class<?>>> seen) {
    this.seen = seen;
  }

  void add(Object root) {
    waiting.add(root);
    settle();
  }

  Set<Class<?>> follow(Slot slot) {
    followed.computeIfAbsent(slot.holder(), holder -> new ArrayList<>()).add(slot);
    Set<Class<?>> found = seen.computeIfAbsent(slot, key -> new LinkedHashSet<>());
    members.getOrDefault(slot.holder(), List.of()).forEach(holder -> look(slot, holder));
    settle();
    return found;
  }

  private void settle() {
    for (Object next = waiting.poll(); next != null; next = waiting.poll()) {
      if (counted.add(next)) {
        members.computeIfAbsent(next.getClass(), type -> new ArrayList<>()).add(next);
        for (Slot slot : followed.getOrDefault(next.getClass(), List.of())) {
          look(slot, next);
        }
      }
    }
  }

  private void look(Slot slot, Object holder) {
    Field field = slot.field();
    Set<Class<?>> found = Objects.requireNonNull(seen.get(slot));
    for (Object held :
        field == null ? (Object[]) holder : new Object[] {Members.get(field, holder)}) {
      if (held != null) {
        found.add(
            held instanceof Enum<?> constant ? constant.getDeclaringClass() : held.getClass());
        waiting.add(held);
      }
    }
  }
}
