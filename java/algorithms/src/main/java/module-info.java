/** Parallel algorithms. Start at {@link io.kernelbind.algorithms.Algorithms}. */
module io.kernelbind.algorithms {
  requires transitive io.kernelbind;
  requires static org.jspecify;

  exports io.kernelbind.algorithms;

  // For the kernels' source, and the interfaces that are bound to it.
  opens io.kernelbind.algorithms to
      io.kernelbind;
}
