package io.kernelbind.internal;

import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Keeps native waits off the carriers of virtual threads, which a native call would hold. */
public final class VirtualThreads {
  private static final @Nullable Class<?> VIRTUAL = virtualThreadClass();
  private static final Bulkheads WORKERS =
      new Bulkheads(new Workers("kernelbind-worker", 1024), 64);

  private VirtualThreads() {}

  public static boolean isCurrent() {
    return VIRTUAL != null && VIRTUAL.isInstance(Thread.currentThread());
  }

  /**
   * Runs the work to its end: on this thread, or if that is virtual on a worker while it parks.
   *
   * @param cause stands for what the work may have to wait for; equal causes share their workers
   */
  public static <T extends @Nullable Object> T offCarrier(Object cause, Supplier<T> work) {
    if (!isCurrent()) {
      return work.get();
    }
    var task = new FutureTask<T>(work::get);
    try {
      WORKERS.execute(cause, task);
    } catch (OutOfMemoryError noMoreThreads) {
      task.run();
    }
    return outcome(task);
  }

  private static <T extends @Nullable Object> T outcome(FutureTask<T> task) {
    boolean interrupted = false;
    try {
      while (true) {
        try {
          return task.get();
        } catch (InterruptedException e) {
          interrupted = true;
        } catch (ExecutionException e) {
          if (e.getCause() instanceof Error error) {
            throw error;
          }
          throw e.getCause() instanceof RuntimeException unchecked
              ? unchecked
              : new IllegalStateException(e);
        }
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private static @Nullable Class<?> virtualThreadClass() {
    try {
      return Class.forName("java.lang.BaseVirtualThread", false, null);
    } catch (ClassNotFoundException beforeJdk19) {
      return null;
    }
  }
}
