package io.kernelbind.internal.lifetime;

import io.kernelbind.KernelbindException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The members of a scope. Thread-safe. */
public final class Disposables {
  /** Only what is the library's own has a resource. */
  private record Member(long number, AutoCloseable closer, @Nullable Resource resource) {}

  private final IdentityHashMap<Object, Member> members = new IdentityHashMap<>();
  private final long made = Leaks.date();
  private long added;

  /** At this size it forgets the members that have been disposed of one by one. */
  private int pruneAt = 64;

  private boolean closed;

  /** If the scope has been closed, this disposes of the member and throws. */
  public void add(Object key, AutoCloseable closer, @Nullable Resource resource) {
    synchronized (this) {
      if (!closed) {
        if (members.size() >= pruneAt) {
          members.values().removeIf(it -> it.resource != null && it.resource.isDisposed());
          pruneAt = 64 + 2 * members.size();
        }
        members.put(key, new Member(added++, closer, resource));
        if (resource != null) {
          resource.setScopeDate(made);
        }
        return;
      }
    }
    closeAll(List.of(closer));
    throw new IllegalStateException("the scope has been closed");
  }

  /** Returns whether it was a member. */
  public synchronized boolean remove(Object key) {
    Member member = members.remove(key);
    if (member != null && member.resource != null) {
      member.resource.setScopeDate(Long.MAX_VALUE);
    }
    return member != null;
  }

  public void close() {
    List<Member> all;
    synchronized (this) {
      closed = true;
      all = new ArrayList<>(members.values());
      // Ours may be disposed of again, which waits for another thread that is at it.
      members.values().removeIf(member -> member.resource == null);
    }
    all.sort(Comparator.comparingLong(Member::number).reversed());
    closeAll(all.stream().map(Member::closer).toList());
    synchronized (this) {
      members.clear();
    }
  }

  /** One that throws stops no other. The first failure is thrown, and suppresses the rest. */
  private static void closeAll(List<AutoCloseable> closers) {
    Throwable first = null;
    for (AutoCloseable closer : closers) {
      try {
        closer.close();
      } catch (Throwable e) {
        if (e instanceof InterruptedException) {
          Thread.currentThread().interrupt();
        }
        if (first == null) {
          first = e;
        } else if (!first.equals(e)) {
          first.addSuppressed(e);
        }
      }
    }
    if (first instanceof Error error) {
      throw error;
    } else if (first != null) {
      throw first instanceof RuntimeException unchecked
          ? unchecked
          : new KernelbindException("A member of a scope failed to close: " + first, first);
    }
  }
}
