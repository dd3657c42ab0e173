package io.kernelbind.signal;

import io.kernelbind.DeviceArray;
import java.util.List;

/**
 * Weights that are applied in one or more steps, each by a stencil or by spectra.
 *
 * @param sizes those of all the steps together
 */
record Correlation(Engine engine, Sizes sizes, List<Taps> steps) {
  /** Runs it, on arrays for which there is room. */
  void run(Operand from, Operand to, Window window) {
    engine.device.batch(() -> run(0, from.array(), window.in(), to, window));
  }

  private void run(int step, Object from, Sizes made, Operand to, Window whole) {
    Taps taps = steps.get(step);
    Window window = whole.along(taps.sizes(), made);
    if (step == steps.size() - 1) {
      apply(from, to, taps, window);
      return;
    }
    Taps next = steps.get(step + 1);
    if (Separable.suits(engine.shape, taps, next, whole.out())) {
      Sizes both = taps.sizes().with(2, next.sizes().last());
      Separable.correlate(engine, from, to, taps, next, whole.along(both, made));
      return;
    }
    try (DeviceArray<?> between = engine.scratch(to.precision(), window.outputs())) {
      apply(from, to.with(between), taps, window);
      run(step + 1, between, window.out(), to, whole);
    }
  }

  private void apply(Object from, Operand to, Taps taps, Window window) {
    if (Spectral.pays(taps.sizes(), window)) {
      Spectral.correlate(engine, from, to, taps, window);
      // One NaN, infinity or overflow spoils a whole spectrum.
      Stencil.mend(engine, from, to, taps, window);
    } else {
      Stencil.correlate(engine, from, to, taps, window);
    }
  }

  /** The most numbers of scratch that it takes. */
  long scratch(Window whole) {
    long between = 0;
    long most = 0;
    Sizes made = whole.in();
    for (int step = 0; step < steps.size(); step++) {
      Sizes taps = steps.get(step).sizes();
      Window window = whole.along(taps, made);
      between += step < steps.size() - 1 ? window.outputs() : 0;
      most =
          Math.max(
              most,
              taps.elements() + (Spectral.pays(taps, window) ? Spectral.scratch(taps, window) : 0));
      made = window.out();
    }
    return between + most;
  }
}
