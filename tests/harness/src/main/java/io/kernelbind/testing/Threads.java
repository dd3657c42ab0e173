package io.kernelbind.testing;

import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Phaser;

/** Runs one task on several new threads at once. */
public final class Threads {
  /** A thread's work, given its number. */
  @FunctionalInterface
  public interface Task {
    void run(int number) throws Exception;
  }

  private Threads() {}

  /** Starts the threads together, waits until all have ended, and fails if any did. */
  public static void run(int count, Task task) throws InterruptedException {
    Phaser start = new Phaser(count);
    Queue<Throwable> failures = new ConcurrentLinkedQueue<>();
    List<Thread> threads = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      int number = i;
      Runnable work =
          () -> {
            start.arriveAndAwaitAdvance();
            try {
              task.run(number);
            } catch (Throwable e) {
              failures.add(e);
            }
          };
      Thread thread = new Thread(work, "test-" + number);
      thread.setDaemon(true);
      thread.start();
      threads.add(thread);
    }
    for (Thread thread : threads) {
      thread.join();
    }
    if (!failures.isEmpty()) {
      String message = failures.size() + " of " + count + " threads failed: " + failures.peek();
      AssertionError error = new AssertionError(message, failures.poll());
      failures.forEach(error::addSuppressed);
      throw error;
    }
  }
}
