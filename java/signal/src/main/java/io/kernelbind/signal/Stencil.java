package io.kernelbind.signal;

import io.kernelbind.DeviceArray;
import io.kernelbind.Kernel;

/**
 * Correlation by its definition. The record is the key of its kernel.
 *
 * @param vector the neighbouring results that an item has
 * @param rows how many such vectors it has, one below the other
 * @param shift how far its first input lies past a multiple of {@code vector}
 * @param mends whether it leaves alone the results that are there, if they are finite
 */
record Stencil(
    Precision precision,
    int depth,
    int height,
    int width,
    int vector,
    int rows,
    int shift,
    boolean alignedIn,
    boolean alignedOut,
    boolean mends)
    implements Cache.Key<Kernel> {

  /** Queues it. */
  static void correlate(Engine engine, Object from, Operand to, Taps taps, Window window) {
    queue(engine, from, to, taps, window, false);
  }

  /** Queues it for the results that are NaN or infinite. */
  static void mend(Engine engine, Object from, Operand to, Taps taps, Window window) {
    queue(engine, from, to, taps, window, true);
  }

  private static void queue(
      Engine engine, Object from, Operand to, Taps taps, Window window, boolean mends) {
    Stencil stencil = of(engine.shape, to.precision(), taps.sizes(), window, mends);
    Sizes in = window.in();
    Sizes out = window.out();
    int group = engine.shape.group;
    long across = Factors.ceilDiv(out.length(2), stencil.vector);
    long bands = window.count() * out.length(0) * Factors.ceilDiv(out.length(1), stencil.rows);
    // A tall group shares the rows that its items read.
    long wide = Math.min(across, bands >= 8 ? 32 : group);
    int acrossBits = Long.SIZE - Long.numberOfLeadingZeros(wide - 1);
    long groups =
        Factors.ceilDiv(across, 1 << acrossBits) * Factors.ceilDiv(bands, group >> acrossBits);
    try (DeviceArray<?> weights = engine.device.upload(to.precision().array(taps.values()))) {
      engine.plans.with(
          stencil,
          kernel ->
              kernel.call(
                  engine.shape.range(groups * group),
                  from,
                  mends ? to.array() : to.overwritten(),
                  weights,
                  window.count(),
                  window.edge().code,
                  acrossBits,
                  in.length(0),
                  in.length(1),
                  in.length(2),
                  out.length(0),
                  out.length(1),
                  out.length(2),
                  window.before()[0],
                  window.before()[1],
                  window.before()[2]));
    }
  }

  private static Stencil of(
      Shape shape, Precision precision, Sizes taps, Window window, boolean mends) {
    boolean gpu = shape == Shape.GPU;
    int vector = (gpu ? 16 : 64) / precision.bytes;
    int rows = window.out().length(1) >= 4 && taps.length(1) > 1 ? 8 : 1;
    // Only a GPU gains by aligned vectors, and only its arrays are sure to start at one.
    boolean alignedIn = gpu && window.in().last() % vector == 0;
    return new Stencil(
        precision,
        taps.length(0),
        taps.length(1),
        taps.length(2),
        vector,
        rows,
        alignedIn ? Math.floorMod(-window.before()[2], vector) : 0,
        alignedIn,
        gpu && window.out().last() % vector == 0,
        mends);
  }

  @Override
  public Kernel make(Parts parts) {
    return parts
        .load(
            Sources.program(precision, vector, Sources.text("rows.h") + Sources.text("stencil.cl"))
                .define("KZ", depth)
                .define("KY", height)
                .define("KX", width)
                .define("ROWS", rows)
                .define("SHIFT", shift)
                .define("ALIGNED_IN", alignedIn)
                .define("ALIGNED_OUT", alignedOut)
                .define("MENDS", mends)
                .define("GROUP", parts.engine.shape.group))
        .kernel("stencil");
  }
}
