package io.kernelbind.samples.mpm;

/** A drop of fluid, field for field as in {@code fluid.cl}. */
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
}
