package io.kernelbind.internal;

import java.util.HashMap;
import java.util.LinkedList;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Limits how many tasks run at once for each cause of waiting. Tasks that all wait for one thing
 * then use up only their own places, and hold up no others.
 */
final class Bulkheads {
  private static final class Compartment {
    /** An {@code ArrayDeque} that fails to grow loses what it holds. */
    @SuppressWarnings("JdkObsolete")
    final Queue<Runnable> waiting = new LinkedList<>();

    int running;
  }

  private final Executor workers;
  private final int most;
  private final Map<Object, Compartment> compartments = new HashMap<>();

  Bulkheads(Executor workers, int most) {
    this.workers = workers;
    this.most = most;
  }

  /** The task must not throw. */
  synchronized void execute(Object cause, Runnable task) {
    Compartment compartment = compartments.computeIfAbsent(cause, unused -> new Compartment());
    if (compartment.running == most) {
      compartment.waiting.add(task);
      return;
    }
    try {
      workers.execute(() -> drain(cause, compartment, task));
      compartment.running++;
    } finally {
      removeIfEmpty(cause, compartment);
    }
  }

  private void drain(Object cause, Compartment compartment, Runnable first) {
    for (Runnable task = first; task != null; task = next(cause, compartment)) {
      task.run();
    }
  }

  private synchronized @Nullable Runnable next(Object cause, Compartment compartment) {
    Runnable task = compartment.waiting.poll();
    compartment.running -= task == null ? 1 : 0;
    removeIfEmpty(cause, compartment);
    return task;
  }

  private void removeIfEmpty(Object cause, Compartment compartment) {
    if (compartment.running == 0) {
      compartments.remove(cause);
    }
  }
}
