package io.kernelbind.samples.mpm;

/**
 * A drop of fluid.
 *
 * @param dxy d(vx)/dy, which with its three fellows is the gradient of the velocity
 * @param volume relative to its volume at rest
 */
record Particle(
    float x,
    float y,
    float vx,
    float vy,
    float dxx,
    float dxy,
    float dyx,
    float dyy,
    float volume) {
  static Particle atRest(double x, double y) {
    return new Particle((float) x, (float) y, 0, 0, 0, 0, 0, 0, 1);
  }

  /** The first of the three columns of nodes that it touches. */
  int left() {
    return (int) (x - 0.5f);
  }

  int bottom() {
    return (int) (y - 0.5f);
  }
}
