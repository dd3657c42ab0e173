package io.kernelbind.signal;

import io.kernelbind.DeviceArray;

/** Queues transforms of several axes, one axis after another, on arrays that have been checked. */
final class Transforms {
  private final Engine engine;

  Transforms(Engine engine) {
    this.engine = engine;
  }

  void complex(Operand z, Sizes sizes, Direction direction) {
    alongAxes(z, z.array(), sizes, sizes.rank(), direction);
  }

  void forwardReal(Operand x, Operand spectrum, Sizes sizes) {
    engine.plans.with(
        new RealRows.Key(x.precision(), sizes.last()), rows -> rows.forward(x, spectrum));
    alongAxes(spectrum, spectrum.array(), sizes.halved(), sizes.rank() - 1, Direction.FORWARD);
  }

  /** Leaves the spectrum as it is. */
  void inverseReal(Operand spectrum, Operand x, Sizes sizes) {
    boolean onlyRows = sizes.elements() == sizes.last();
    try (DeviceArray<?> scratch =
        onlyRows ? null : engine.scratch(x.precision(), spectrum.length())) {
      Object halves = scratch == null ? spectrum.array() : scratch;
      alongAxes(spectrum, halves, sizes.halved(), sizes.rank() - 1, Direction.INVERSE);
      engine.plans.with(
          new RealRows.Key(x.precision(), sizes.last()), rows -> rows.inverse(halves, x));
    }
  }

  /**
   * Transforms along the first {@code axes} axes. If all have a length of 1, nothing is written.
   */
  private void alongAxes(Operand from, Object to, Sizes sizes, int axes, Direction direction) {
    Object next = from.array();
    for (int axis = axes - 1; axis >= 0; axis--) {
      if (sizes.length(axis) > 1) {
        Object source = next;
        engine.plans.with(
            new Axis(from.precision(), sizes.length(axis), sizes.stride(axis)),
            plan -> plan.run(source, to, from.length() / 2, direction));
        next = to;
      }
    }
  }

  /** Whether a complex transform is a single kernel, which needs no scratch. */
  boolean isOnePass(Precision precision, Sizes sizes) {
    var rows = new Axis(precision, sizes.last(), 1);
    return sizes.elements() == rows.length()
        && rows.length() <= Pass.longest(rows, engine.shape, engine.device.localMemory())
        && Factors.isSmooth(rows.length());
  }

  /** The most numbers of scratch that one complex transform takes. */
  static long complexScratch(Sizes sizes) {
    double times = 0;
    for (int axis = 0; axis < sizes.rank(); axis++) {
      times = Math.max(times, Axis.scratchFor(sizes.length(axis)));
    }
    return (long) Math.ceil(times * 2 * sizes.elements());
  }

  /** The same for a real one, in either direction. */
  static long realScratch(Sizes sizes) {
    Sizes rows = sizes.with(sizes.rank() - 1, RealRows.complexLength(sizes.last()));
    return 2 * sizes.halved().elements() + 2 * rows.elements() + complexScratch(rows);
  }
}
