package io.kernelbind;

/**
 * What an interface of kernels extends. {@link Device#bind} implements it.
 *
 * <p>Each abstract method is a kernel. It takes a {@link Range} or an argument marked {@link Over},
 * and the kernel's arguments by position. Or it has an expression in {@link Each} or {@link
 * Reduce}. It returns {@code void}, the interface, or a result, which is the kernel's last
 * parameter. A {@code CompletableFuture} of {@code Void} or of a result makes it run in the
 * background. Any number of threads may call a binding at once. A call is not cut short by an
 * interrupt, and leaves the thread's interrupt status as it is.
 *
 * <p>From Kotlin, unsigned types work as parameters, and a data class must be a {@code @JvmRecord}.
 * In place of a {@code suspend} function, return a future and await it.
 */
public interface Binding extends AutoCloseable {
  /**
   * Waits for the calls in flight, and releases all that this binding holds. Any thread may call
   * it, any number of times. Inside a batch it takes effect at the batch's end.
   */
  void dispose();

  /** The same as {@link #dispose}. */
  @Override
  default void close() {
    dispose();
  }

  /**
   * Frees what is held for one Java array, such as its locked pages. The array may be used again.
   * This is never needed to keep memory bounded.
   */
  void release(Object array);

  /** A snapshot of this binding's calls so far. It can still be taken after disposal. */
  Profile profile();
}
