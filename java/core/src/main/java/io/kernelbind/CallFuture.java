package io.kernelbind;

import java.util.concurrent.CompletableFuture;

/** The future of a background call. A kernel cannot be called back, so it cannot be cancelled. */
final class CallFuture extends CompletableFuture<Void> {
  @Override
  public boolean cancel(boolean mayInterruptIfRunning) {
    return false;
  }
}
