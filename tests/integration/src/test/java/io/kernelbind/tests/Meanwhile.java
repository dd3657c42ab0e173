package io.kernelbind.tests;

import java.util.concurrent.CompletableFuture;

/** Repeats a step on a thread of its own until it is closed, and then rethrows its failure. */
final class Meanwhile implements AutoCloseable {
  private final CompletableFuture<Void> ended;
  private volatile boolean closed;

  Meanwhile(Runnable step) {
    Runnable loop =
        () -> {
          while (!closed) {
            step.run();
          }
        };
    ended = CompletableFuture.runAsync(loop, Meanwhile::startDaemon);
  }

  static void startDaemon(Runnable task) {
    Thread thread = new Thread(task, "meanwhile");
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void close() {
    closed = true;
    ended.join();
  }
}
