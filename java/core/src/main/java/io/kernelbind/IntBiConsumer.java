package io.kernelbind;

/** The body of a {@link Parallel} loop in two dimensions. */
@FunctionalInterface
public interface IntBiConsumer {
  /** Runs one item. */
  void accept(int x, int y);
}
