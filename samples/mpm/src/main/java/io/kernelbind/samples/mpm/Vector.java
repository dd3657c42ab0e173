package io.kernelbind.samples.mpm;

/** A vector in the plane. */
record Vector(float x, float y) {
  Vector plus(Vector other) {
    return new Vector(x + other.x, y + other.y);
  }

  Vector times(float factor) {
    return new Vector(factor * x, factor * y);
  }
}
