package io.kernelbind.samples.ultrasound;

/**
 * Points in the plane y = 0, {@code step} millimetres apart. Columns run along z from {@code
 * nearest}. Rows run along x, and the middle one is the axis.
 */
record Grid(double nearest, double step, int columns, int rows) {
  private static final int MOST_POINTS = 1 << 24;

  /** Covers the beam from just outside the bowl to twice the focus. */
  static Grid around(Transducer bowl, double step) {
    if (!(step > 0 && step <= bowl.focus() / 2)) {
      throw new IllegalArgumentException(
          "the step must be above 0 and at most half the focus, not " + step);
    }
    double nearest = bowl.depth() + bowl.focus() / 30;
    double columns = Math.ceil((2 * bowl.focus() - nearest) / step) + 1;
    double rows = 2 * Math.ceil(bowl.diameter() * 4 / 7 / step) + 1;
    if (columns * rows > MOST_POINTS) {
      throw new IllegalArgumentException(
          "a step of " + step + " mm gives more than " + MOST_POINTS + " points");
    }
    return new Grid(nearest, step, (int) columns, (int) rows);
  }

  int points() {
    return columns * rows;
  }

  int axis() {
    return rows / 2;
  }

  double z(int column) {
    return nearest + column * step;
  }

  double x(int row) {
    return (row - axis()) * step;
  }
}
