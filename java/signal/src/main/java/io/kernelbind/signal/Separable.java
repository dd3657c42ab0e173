package io.kernelbind.signal;

import io.kernelbind.DeviceArray;
import io.kernelbind.Kernel;
import java.util.Arrays;

/**
 * Correlation down the columns and along the rows in one pass, which on a GPU halves the traffic of
 * two {@link Stencil}s. The record is the key of its kernel.
 *
 * @param height the weights down a column
 * @param width those along a row
 * @param rows the rows of results that a work-group has
 */
record Separable(Precision precision, int height, int width, int rows, boolean alignedOut)
    implements Cache.Key<Kernel> {
  /** The kernel is unrolled in full, and a group's items must cover the weights' reach. */
  private static final int MOST_WEIGHTS = 65;

  /** Narrower planes would leave most of a group idle. */
  private static final int NARROWEST = 96;

  private static final int VECTOR_BYTES = 16;

  /** A taller tile reads fewer rows twice. */
  private static final int LARGEST_TILE = 32 << 10;

  /** Whether it can stand for these two steps, and is likely to be faster. */
  static boolean suits(Shape shape, Taps down, Taps across, Sizes out) {
    return shape == Shape.GPU
        && down.sizes().length(1) > 1
        && across.sizes().last() > 1
        && Math.max(down.values().length, across.values().length) <= MOST_WEIGHTS
        && out.last() >= NARROWEST;
  }

  /** Queues it. */
  static void correlate(
      Engine engine, Object from, Operand to, Taps down, Taps across, Window window) {
    Precision precision = to.precision();
    Sizes in = window.in();
    Sizes out = window.out();
    // The kernel needs a little local memory beside its tile.
    long tile = Math.min(LARGEST_TILE, Long.highestOneBit(engine.device.localMemory() - 1024));
    var key =
        new Separable(
            precision,
            down.values().length,
            across.values().length,
            (int) tile / Shape.GPU.group / precision.bytes,
            out.last() % (VECTOR_BYTES / precision.bytes) == 0);
    double[] both = Arrays.copyOf(down.values(), key.height + key.width);
    System.arraycopy(across.values(), 0, both, key.height, key.width);
    long bands = window.count() * out.length(0) * Factors.ceilDiv(out.length(1), key.rows);
    long groups = bands * Factors.ceilDiv(out.last(), key.columns());
    try (DeviceArray<?> weights = engine.device.upload(precision.array(both))) {
      engine.plans.with(
          key,
          kernel ->
              kernel.call(
                  Shape.GPU.range(groups * Shape.GPU.group),
                  from,
                  to.overwritten(),
                  weights,
                  window.edge().code,
                  in.length(1),
                  in.length(2),
                  out.length(1),
                  out.length(2),
                  window.before()[1],
                  window.before()[2]));
    }
  }

  /** A multiple of 8, so that neighbouring groups do not share a sector of memory. */
  private int columns() {
    return (Shape.GPU.group - width + 1) / 8 * 8;
  }

  @Override
  public Kernel make(Parts parts) {
    String text = Sources.text("rows.h") + Sources.text("separable.cl");
    return parts
        .load(
            Sources.program(precision, VECTOR_BYTES / precision.bytes, text)
                .define("KY", height)
                .define("KX", width)
                .define("ROWS", rows)
                .define("COLUMNS", columns())
                .define("ALIGNED_OUT", alignedOut)
                .define("GROUP", Shape.GPU.group))
        .kernel("separable");
  }
}
