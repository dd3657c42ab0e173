package io.kernelbind.algorithms;

import io.kernelbind.Arg;
import io.kernelbind.Binding;
import java.util.function.Supplier;

/** What the algorithms' interfaces extend. */
interface Kernels extends Binding {
  /** A null pointer. */
  Arg NONE = Arg.none();

  /**
   * Makes calls whose results are needed at once. Being a default method with a result, it runs as
   * if the caller had no batch, and the Java arrays of one come down first.
   */
  default <R> R atOnce(Supplier<R> calls) {
    return calls.get();
  }
}
