package io.kernelbind;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * The future of a background call, or one derived from it. A thread that waits for a future may be
 * made to run its callbacks, and their calls must not fall into that thread's batch.
 */
final class CallFuture<T> extends CompletableFuture<T> {
  private final boolean cancellable;

  private CallFuture(boolean cancellable) {
    this.cancellable = cancellable;
  }

  /** A kernel cannot be called back. */
  static CompletableFuture<Void> ofCall() {
    return new CallFuture<>(false);
  }

  @Override
  public <U> CompletableFuture<U> newIncompleteFuture() {
    return new CallFuture<>(true);
  }

  @Override
  public boolean cancel(boolean mayInterruptIfRunning) {
    return cancellable && super.cancel(mayInterruptIfRunning);
  }

  @Override
  public T join() {
    Runnable resume = Batch.setAside();
    try {
      return super.join();
    } finally {
      resume.run();
    }
  }

  @Override
  public T get() throws InterruptedException, ExecutionException {
    Runnable resume = Batch.setAside();
    try {
      return super.get();
    } finally {
      resume.run();
    }
  }

  @Override
  public T get(long timeout, TimeUnit unit)
      throws InterruptedException, ExecutionException, TimeoutException {
    Runnable resume = Batch.setAside();
    try {
      return super.get(timeout, unit);
    } finally {
      resume.run();
    }
  }
}
