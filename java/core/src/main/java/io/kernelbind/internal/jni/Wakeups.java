package io.kernelbind.internal.jni;

import io.kernelbind.internal.Daemons;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The one thread that hears when pending calls may go on. It lives while there are any. */
final class Wakeups {
  private static final long TICK_MILLIS = 10;
  private static final int IDLE_TICKS = 100;

  /** Found with no heap, since a call must end even while that is full. */
  private static final Map<Ticket, Runnable> LISTENERS = new HashMap<>();

  private static final Ticket WANTED = new Ticket();
  private static boolean running;

  private static final class Ticket {
    long number;

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Ticket that && number == that.number;
    }

    @Override
    public int hashCode() {
      return Long.hashCode(number);
    }
  }

  private Wakeups() {}

  /** The listener must be brief. It may be run when there is no news. */
  static synchronized void listen(long ticket, Runnable listener) {
    if (!running) {
      Daemons.thread("kernelbind-wakeups", () -> run(ticket)).start();
      running = true;
    }
    var key = new Ticket();
    key.number = ticket;
    LISTENERS.put(key, listener);
  }

  static synchronized void forget(long ticket) {
    WANTED.number = ticket;
    LISTENERS.remove(WANTED);
  }

  private static synchronized @Nullable Runnable listenerOf(long ticket) {
    WANTED.number = ticket;
    return LISTENERS.get(WANTED);
  }

  private static void run(long loader) {
    for (int idle = 0; goesOn(idle); ) {
      long ticket = Native.nextWoken(loader, TICK_MILLIS);
      idle = ticket == 0 ? idle + 1 : 0;
      wake(ticket);
      Workers.growIfStalled();
    }
  }

  /** A method of its own, so that an idle thread holds no listener. */
  private static void wake(long ticket) {
    Runnable listener = listenerOf(ticket);
    if (listener != null) {
      listener.run();
    }
  }

  private static synchronized boolean goesOn(int idle) {
    running = idle < IDLE_TICKS || !LISTENERS.isEmpty() || Workers.areBehind();
    return running;
  }
}
