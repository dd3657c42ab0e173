package io.kernelbind.internal.lifetime;

import java.lang.ref.WeakReference;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;
import java.util.function.Predicate;

/**
 * Lets threads take turns on one device's memory. It knows how much each thread's arrays and
 * batches hold, and so whether a thread that finds no room can hope for some by waiting.
 *
 * <p>Tasks that take their memory in steps could each get a part, and none get all. So while room
 * is short, a thread that is gathering memory lets those go first that began before it.
 */
final class MemoryHolders {
  /** A thread that has taken nothing for this long is done gathering. */
  private static final long GATHERING_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

  /** The same for a thread whose batch is still open. */
  private static final long OPEN_BATCH_NANOS = TimeUnit.SECONDS.toNanos(2);

  /** A wait ends once nothing has been given back for this long. */
  static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(10);

  /** The same for when the holders are waiting in Java, perhaps for this very thread. */
  private static final long SUSPICION_NANOS = TimeUnit.SECONDS.toNanos(2);

  private static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

  private enum State {
    BUSY,
    /** It lets others go first. */
    YIELDING,
    /** It has found no room. */
    SHORT
  }

  /** One thread's memory. Guarded by the outer object. */
  final class Holder {
    private final WeakReference<Thread> thread = new WeakReference<>(Thread.currentThread());
    private State state = State.BUSY;
    private long held;

    /** What it is about to take. */
    private long wanted;

    /** Whether its turn to take that has come. */
    private boolean admitted;

    /** Whether it has a batch that may take more. */
    volatile boolean hasOpenBatch;

    /** The part of {@link #held} that it has taken since it began gathering. */
    private long gathered;

    private long seniority;
    private long lastTaken;

    /** Ends what {@link #announce} began. */
    void settle(boolean taken) {
      synchronized (MemoryHolders.this) {
        held += taken ? wanted : 0;
        gathered += taken ? wanted : 0;
        total -= taken ? 0 : wanted;
        wanted = 0;
        lastTaken = System.nanoTime();
      }
    }

    /** Any thread may call it. */
    void giveBack(long bytes) {
      synchronized (MemoryHolders.this) {
        held -= bytes;
        total -= bytes;
        gathered = 0;
        releases++;
        wakeAll();
      }
    }

    private boolean isGathering() {
      long pause = hasOpenBatch ? OPEN_BATCH_NANOS : GATHERING_NANOS;
      return wanted > 0 || (gathered > 0 && System.nanoTime() - lastTaken < pause);
    }

    private Thread.State threadState() {
      Thread owner = thread.get();
      return owner == null ? Thread.State.TERMINATED : owner.getState();
    }
  }

  private final LongSupplier budget;
  private final Map<Thread, Holder> holders = new WeakHashMap<>();

  /** What all hold or want. */
  private long total;

  private long arrivals;
  private int waiting;
  private volatile long releases;

  MemoryHolders(LongSupplier budget) {
    this.budget = budget;
  }

  /** Changes whenever memory is given back. */
  long releases() {
    return releases;
  }

  /** Waits for this thread's turn to take more memory. It must then {@link Holder#settle}. */
  Holder announce(long bytes) {
    Holder self;
    boolean yields;
    synchronized (this) {
      self = self();
      if (!self.isGathering()) {
        self.gathered = 0;
        self.seniority = ++arrivals;
      }
      self.wanted = bytes;
      total += bytes;
      // A little memory is in nobody's way.
      yields = total > budget.getAsLong() / 2 && bytes > budget.getAsLong() / 64;
      self.admitted = !yields;
    }
    try {
      if (yields) {
        await(
            self,
            State.YIELDING,
            quiet -> {
              self.admitted = quiet >= PATIENCE_NANOS || !mustYield(self);
              return !self.admitted;
            });
      }
      return self;
    } catch (RuntimeException | Error e) {
      self.settle(false);
      throw e;
    }
  }

  /**
   * Waits until memory has been given back since {@code releases}. Returns false once that is not
   * to be expected, which is at once if it could deadlock.
   */
  boolean awaitRelease(long releases, long bytes, long patienceNanos) {
    Holder self = self();
    await(
        self,
        State.SHORT,
        quiet ->
            releases == this.releases
                && quiet < patienceNanos
                && bytes <= budget.getAsLong() - self.held
                && holders.values().stream().anyMatch(it -> it != self && mayGiveBack(it, quiet)));
    return releases != this.releases;
  }

  private static boolean mayGiveBack(Holder other, long quietNanos) {
    if (other.held == 0 || other.state == State.SHORT) {
      return false;
    }
    return switch (other.threadState()) {
      case NEW, TERMINATED -> false;
      case WAITING, BLOCKED -> quietNanos < SUSPICION_NANOS;
      case RUNNABLE, TIMED_WAITING -> true;
    };
  }

  /** Those who are gathering leave half of the room to the first of them. */
  private boolean mustYield(Holder self) {
    long gathering = 0;
    long settled = 0;
    boolean hasSenior = false;
    for (Holder other : holders.values()) {
      boolean gathers = other.isGathering();
      long taken = gathers ? other.gathered : 0;
      gathering += taken + (other.admitted || other.seniority <= self.seniority ? other.wanted : 0);
      settled += other.held - taken;
      if (gathers && other.seniority < self.seniority) {
        if (other.state == State.SHORT && self.held > 0) {
          return false;
        }
        hasSenior = true;
      }
    }
    return hasSenior && gathering > (budget.getAsLong() - settled) / 2;
  }

  /** {@code goOn} is given how long nothing has been given back, and is asked under the lock. */
  private void await(Holder self, State state, Predicate<Long> goOn) {
    boolean interrupted = false;
    long seen = releases;
    long since = System.nanoTime();
    try {
      while (true) {
        synchronized (this) {
          since = seen == releases ? since : System.nanoTime();
          seen = releases;
          if (!goOn.test(System.nanoTime() - since)) {
            return;
          }
          setState(self, state);
        }
        LockSupport.parkNanos(this, TICK_NANOS);
        interrupted |= Thread.interrupted();
      }
    } finally {
      setState(self, State.BUSY);
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private synchronized void setState(Holder holder, State state) {
    waiting += (state == State.BUSY ? 0 : 1) - (holder.state == State.BUSY ? 0 : 1);
    holder.state = state;
  }

  /** Those who were short have yet to try again, and nobody may take them for deadlocked. */
  private void wakeAll() {
    if (waiting > 0) {
      for (Holder holder : holders.values()) {
        if (holder.state != State.BUSY) {
          setState(holder, State.BUSY);
          LockSupport.unpark(holder.thread.get());
        }
      }
    }
  }

  private synchronized Holder self() {
    return holders.computeIfAbsent(Thread.currentThread(), thread -> new Holder());
  }
}
