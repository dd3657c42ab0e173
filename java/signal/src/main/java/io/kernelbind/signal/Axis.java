package io.kernelbind.signal;

/**
 * An axis of an array of complex numbers, which is the key of its plan.
 *
 * @param stride the distance between its elements
 */
record Axis(Precision precision, long length, long stride) implements Cache.Key<Axis.Plan> {
  /** Transforms along one axis, with any number of transforms before it. */
  interface Plan {
    /** Queues the kernels for that many complex elements. The two arrays may be the same. */
    void run(Object from, Object to, long elements, Direction direction);
  }

  @Override
  public Plan make(Parts parts) {
    return Factors.isSmooth(length) ? new Stockham(this, parts) : new Bluestein(this, parts);
  }

  int elementBytes() {
    return 2 * precision.bytes;
  }

  /** The most scratch that a plan takes, as a multiple of the array. */
  static double scratchFor(long length) {
    return Factors.isSmooth(length) ? 1 : 2.0 * Bluestein.paddedLength(length) / length;
  }
}
