package io.kernelbind;

/** The body of a {@link Parallel} loop in three dimensions. */
@FunctionalInterface
public interface IntTriConsumer {
  /** Runs one item. */
  void accept(int x, int y, int z);
}
