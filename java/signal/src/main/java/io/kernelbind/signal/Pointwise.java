package io.kernelbind.signal;

import io.kernelbind.Kernels;

/** The key of the kernels that run between transforms, with an item for each element. */
record Pointwise(Precision precision) implements Cache.Key<Kernels> {
  @Override
  public Kernels make(Parts parts) {
    return parts.load(
        Sources.program(precision, 2, Sources.text("complex.h") + Sources.text("pointwise.cl"))
            .define("FINE_STEPS", RealRows.FINE_STEPS));
  }
}
