package io.kernelbind.signal;

import io.kernelbind.DeviceArray;

/**
 * Correlation as a product of spectra. The input is extended by its edges to sizes at which no
 * result wraps around.
 */
final class Spectral {
  /** An element of the padded input takes about as long as this many weights of a stencil. */
  private static final int COST_OF_AN_ELEMENT = 400;

  /** Its many launches take about as long as this many. */
  private static final double COST_OF_STARTING = 2e7;

  private Spectral() {}

  /** Whether it is likely to be faster than a {@link Stencil}. */
  static boolean pays(Sizes taps, Window window) {
    double direct = (double) window.outputs() * taps.elements();
    double padded = window.count() + 0.5; // The weights take one transform, and the inputs two.
    for (int axis = 0; axis < Sizes.MOST_AXES; axis++) {
      long length = paddedLength(taps, window, axis);
      padded *= length <= Integer.MAX_VALUE ? length : Double.POSITIVE_INFINITY;
    }
    return direct > COST_OF_STARTING + COST_OF_AN_ELEMENT * padded;
  }

  /** The most numbers of scratch that it takes. */
  static long scratch(Sizes taps, Window window) {
    Sizes padded = padded(taps, window);
    long spectrum = 2 * padded.halved().elements();
    return spectrum
        + window.count() * (padded.elements() + spectrum + Transforms.realScratch(padded));
  }

  /** Queues it. */
  static void correlate(Engine engine, Object from, Operand to, Taps taps, Window window) {
    Precision precision = to.precision();
    Sizes padded = padded(taps.sizes(), window);
    long count = window.count();
    long length = padded.halved().elements();
    var transforms = new Transforms(engine);
    try (DeviceArray<?> filter = engine.scratch(precision, 2 * length)) {
      try (DeviceArray<?> weights = engine.device.upload(precision.array(taps.values()));
          DeviceArray<?> spread = engine.scratch(precision, padded.elements())) {
        copy(engine, weights, to.with(spread), Window.resizing(1, taps.sizes(), padded));
        transforms.forwardReal(to.with(spread), to.with(filter), padded);
      }
      try (DeviceArray<?> work = engine.scratch(precision, count * padded.elements());
          DeviceArray<?> spectra = engine.scratch(precision, 2 * count * length)) {
        copy(
            engine,
            from,
            to.with(work),
            new Window(count, window.in(), padded, window.before(), window.edge()));
        transforms.forwardReal(to.with(work), to.with(spectra), padded);
        engine.plans.with(
            new Pointwise(precision),
            kernels ->
                kernels
                    .kernel("correlate")
                    .call(
                        engine.shape.range(count * length),
                        count * length,
                        spectra,
                        filter,
                        length));
        transforms.inverseReal(to.with(spectra), to.with(work), padded);
        copy(engine, work, to, Window.resizing(count, padded, window.out()));
      }
    }
  }

  private static void copy(Engine engine, Object from, Operand to, Window window) {
    Stencil.correlate(engine, from, to, Taps.IDENTITY, window);
  }

  private static Sizes padded(Sizes taps, Window window) {
    Sizes padded = window.out();
    for (int axis = 0; axis < Sizes.MOST_AXES; axis++) {
      padded = padded.with(axis, paddedLength(taps, window, axis));
    }
    return padded;
  }

  private static long paddedLength(Sizes taps, Window window, int axis) {
    long needed = (long) window.out().length(axis) + taps.length(axis) - 1;
    return needed == 1 ? 1 : Factors.roundUp(needed);
  }
}
