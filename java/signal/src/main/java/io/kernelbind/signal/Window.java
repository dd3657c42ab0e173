package io.kernelbind.signal;

/**
 * Where the results of a correlation lie on its input, for a batch of volumes.
 *
 * @param before for each axis, how far before a result's index its first weight lies
 */
record Window(long count, Sizes in, Sizes out, int[] before, Edge edge) {
  /** The window in which weights of these sizes are applied, which may have been flipped. */
  static Window of(long count, Sizes in, Sizes weights, Edge edge, boolean flipped) {
    Sizes out = in;
    int[] before = new int[Sizes.MOST_AXES];
    for (int axis = 0; axis < Sizes.MOST_AXES; axis++) {
      int reach = weights.length(axis) - 1;
      switch (edge) {
        case FULL -> {
          out = out.with(axis, (long) in.length(axis) + reach);
          before[axis] = reach;
        }
        case VALID -> out = out.with(axis, in.length(axis) - reach);
        default -> before[axis] = flipped ? reach / 2 : (reach + 1) / 2;
      }
    }
    return new Window(count, in, out, before, edge);
  }

  /** A copy that starts at the first element, and is cut short or padded with zeros. */
  static Window resizing(long count, Sizes in, Sizes out) {
    return new Window(count, in, out, new int[Sizes.MOST_AXES], Edge.ZERO);
  }

  /** The part of this window that one factor of the weights sees, on what others have made. */
  Window along(Sizes factor, Sizes made) {
    Sizes result = made;
    int[] own = new int[Sizes.MOST_AXES];
    for (int axis = 0; axis < Sizes.MOST_AXES; axis++) {
      if (factor.length(axis) > 1) {
        result = result.with(axis, out.length(axis));
        own[axis] = before[axis];
      }
    }
    return new Window(count, made, result, own, edge);
  }

  long outputs() {
    return count * out.elements();
  }
}
