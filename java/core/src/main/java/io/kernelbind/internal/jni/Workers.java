package io.kernelbind.internal.jni;

import io.kernelbind.internal.Daemons;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A handful of daemons, which end background calls and run their futures' callbacks. A callback may
 * block, so there are more of them for as long as tasks would otherwise stand still.
 */
public final class Workers {
  private static final int FEW = 4;
  private static final int MANY = 64;

  /** How long no task may start before their number doubles, and before there are many more. */
  private static final long STALL_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

  private static final long STANDSTILL_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

  private static volatile long latestStart;

  private static final ThreadPoolExecutor POOL =
      new ThreadPoolExecutor(
          FEW,
          Integer.MAX_VALUE,
          1,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(),
          Workers::newThread) {
        @Override
        protected void beforeExecute(Thread thread, Runnable task) {
          latestStart = System.nanoTime();
        }
      };

  static {
    POOL.allowCoreThreadTimeOut(true);
  }

  private Workers() {}

  private static Thread newThread(Runnable work) {
    Thread thread = Daemons.thread("kernelbind-worker", work);
    // Tasks report their own outcomes, so only a full heap ends a worker, and another replaces it.
    thread.setUncaughtExceptionHandler((unused, error) -> {});
    return thread;
  }

  /** Others wait for the task, so this goes on trying while the heap is full. */
  public static void execute(Runnable task) {
    while (true) {
      try {
        executeOrThrow(task);
        return;
      } catch (OutOfMemoryError e) {
        LockSupport.parkNanos(STALL_NANOS);
      }
    }
  }

  /**
   * For a user's thread, which may be what fills the heap. If this throws, the task never runs.
   *
   * <p>The monitor keeps a virtual thread on its carrier. One that let go of it in line for a lock
   * of the pool might never get another, and the workers would wait behind it for ever.
   */
  static synchronized void executeOrThrow(Runnable task) {
    boolean unused = POOL.getPoolSize() == 0 && POOL.prestartCoreThread();
    POOL.getQueue().add(task);
    start();
  }

  /** If that fails, the next look for a stall tries again. */
  private static void start() {
    try {
      boolean unused = POOL.prestartCoreThread();
    } catch (OutOfMemoryError e) {
      latestStart = System.nanoTime();
    }
  }

  /** Runs work on a worker, and parks until it has ended. */
  public static <T extends @Nullable Object> T call(Supplier<T> work) {
    try {
      return CompletableFuture.supplyAsync(work, Workers::executeOrThrow).join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e.getCause() instanceof RuntimeException unchecked ? unchecked : e;
    }
  }

  static boolean areBehind() {
    return !POOL.getQueue().isEmpty();
  }

  /** To be called now and then, by one thread. */
  static void growIfStalled() {
    long now = System.nanoTime();
    int size = POOL.getCorePoolSize();
    try {
      if (!areBehind()) {
        latestStart = now;
        if (size > FEW && POOL.getActiveCount() < size / 4) {
          POOL.setCorePoolSize(Math.max(FEW, size / 2));
        }
      } else if (now - latestStart > (size < MANY ? STALL_NANOS : STANDSTILL_NANOS)
          // A worker that has no task only lacks a core, as any further one would.
          && POOL.getActiveCount() >= size) {
        latestStart = now;
        POOL.setCorePoolSize(size + Math.min(size, MANY));
      } else {
        start();
      }
    } catch (OutOfMemoryError e) {
      latestStart = now;
    }
  }
}
