package io.kernelbind.internal.lifetime;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;

/** The members of a scope. Thread-safe. */
public final class Disposables {
  private record Member(long number, Runnable dispose, Resource resource) {}

  private final IdentityHashMap<Object, Member> members = new IdentityHashMap<>();
  private final long made = Leaks.date();
  private long added;

  /** At this size it forgets the members that have been disposed of one by one. */
  private int pruneAt = 64;

  private boolean closed;

  /** If the scope has been closed, this disposes of the member and throws. */
  public void add(Object key, Runnable dispose, Resource resource) {
    synchronized (this) {
      if (!closed) {
        if (members.size() >= pruneAt) {
          members.values().removeIf(member -> member.resource.isDisposed());
          pruneAt = 64 + 2 * members.size();
        }
        members.put(key, new Member(added++, dispose, resource));
        resource.setScopeDate(made);
        return;
      }
    }
    dispose.run();
    throw new IllegalStateException("the scope has been closed");
  }

  /** Returns whether it was a member. */
  public synchronized boolean remove(Object key) {
    Member member = members.remove(key);
    if (member != null) {
      member.resource.setScopeDate(Long.MAX_VALUE);
    }
    return member != null;
  }

  public void close() {
    List<Member> all;
    synchronized (this) {
      closed = true;
      all = new ArrayList<>(members.values());
    }
    all.sort(Comparator.comparingLong(Member::number).reversed());
    all.forEach(member -> member.dispose.run());
    synchronized (this) {
      members.clear();
    }
  }
}
