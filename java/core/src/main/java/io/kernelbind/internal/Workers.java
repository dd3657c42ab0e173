package io.kernelbind.internal;

import java.util.LinkedList;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A pool of daemons that end after an idle second. If the heap is full, {@link #execute} throws or
 * the task runs. The JDK's pools can instead hand a task to a worker that has died waiting.
 */
public final class Workers implements Executor {
  private static final long IDLE_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final String name;
  private final int most;

  /** An {@code ArrayDeque} that fails to grow loses what it holds. */
  @SuppressWarnings("JdkObsolete")
  private final Queue<Runnable> tasks = new LinkedList<>();

  private int threads;
  private int idle;

  /** A task waits for another only if {@code most} are running. */
  public Workers(String name, int most) {
    this.name = name;
    this.most = most;
  }

  @Override
  public synchronized void execute(Runnable task) {
    if (tasks.size() >= idle && threads < most) {
      Daemons.thread(name, this::work).start();
      threads++;
    }
    tasks.add(task);
    notify();
  }

  private void work() {
    while (runNext()) {
      // A task's interrupt is not for the next one.
      Thread.interrupted();
    }
  }

  /** A method of its own, so that an idle thread holds no task. */
  private boolean runNext() {
    Runnable task = next();
    try {
      if (task != null) {
        task.run();
      }
    } catch (OutOfMemoryError e) {
      // Tasks report their own outcomes, and others may be waiting for this thread.
    }
    return task != null;
  }

  private synchronized @Nullable Runnable next() {
    long end = System.nanoTime() + IDLE_NANOS;
    idle++;
    for (long left = IDLE_NANOS; tasks.isEmpty() && left > 0; left = end - System.nanoTime()) {
      try {
        wait(1 + left / 1_000_000);
      } catch (InterruptedException | OutOfMemoryError e) {
        // Neither ends a worker.
      }
    }
    idle--;
    if (tasks.isEmpty()) {
      threads--;
    }
    return tasks.poll();
  }
}
