package io.kernelbind.samples.benchmarks;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.Each;
import io.kernelbind.InOut;
import io.kernelbind.Range;
import io.kernelbind.Reduce;
import io.kernelbind.Scope;
import io.kernelbind.Source;
import io.kernelbind.Whole;

/** Conjugate gradients for Poisson's equation on a square. No step waits for the device. */
final class Gradients {
  @Source(
      """
      kernel void stencil(global const float* p, global float* q) {
        int x = get_global_id(0), y = get_global_id(1), w = get_global_size(0), i = y * w + x;
        q[i] = 4 * p[i] - (x > 0 ? p[i - 1] : 0) - (x < w - 1 ? p[i + 1] : 0)
                        - (y > 0 ? p[i - w] : 0) - (y < w - 1 ? p[i + w] : 0);
      }
      """)
  interface Steps extends Binding {
    void stencil(Range range, DeviceArray<float[]> p, DeviceArray<float[]> q);

    @Reduce("(x, y) -> x * y")
    DeviceArray<float[]> dot(DeviceArray<float[]> x, DeviceArray<float[]> y);

    @Each("(y, x, sign, a, b) -> { y += sign * a[0] / b[0] * x; }")
    void advance(
        @InOut DeviceArray<float[]> y,
        DeviceArray<float[]> x,
        float sign,
        @Whole DeviceArray<float[]> a,
        @Whole DeviceArray<float[]> b);

    @Each("(p, r, a, b) -> { p = r + a[0] / b[0] * p; }")
    void turn(
        @InOut DeviceArray<float[]> p,
        DeviceArray<float[]> r,
        @Whole DeviceArray<float[]> a,
        @Whole DeviceArray<float[]> b);
  }

  private static final int STEPS = 100;

  private final Device device;
  private final Scope scope;
  private final Steps steps;
  private final Range square;
  private final DeviceArray<float[]> x;
  private final DeviceArray<float[]> r;
  private final DeviceArray<float[]> p;
  private final DeviceArray<float[]> q;

  Gradients(Device device, int unknowns) {
    int side = (int) Math.sqrt(unknowns);
    this.device = device;
    scope = device.scope();
    steps = scope.bind(Steps.class);
    square = Range.of(side, side);
    x = scope.allocate(float[].class, side * side);
    r = scope.allocate(float[].class, side * side);
    p = scope.allocate(float[].class, side * side);
    q = scope.allocate(float[].class, side * side);
  }

  Trial open() {
    return new Trial(STEPS, this::start, () -> device.batch(this::solve), this::check);
  }

  private void start() {
    x.fill(0f);
    r.fill(1f);
    p.fill(1f);
  }

  private void solve() {
    DeviceArray<float[]> rr = steps.dot(r, r);
    for (int step = 0; step < STEPS; step++) {
      steps.stencil(square, p, q);
      try (var before = rr;
          var pq = steps.dot(p, q)) {
        steps.advance(x, p, 1, before, pq);
        steps.advance(r, q, -1, before, pq);
        rr = steps.dot(r, r);
        steps.turn(p, r, rr, before);
      }
    }
    rr.dispose();
  }

  /** The residual is orthogonal to x, so with a right side of ones, x A x is the sum of x. */
  private void check() {
    try (scope) {
      steps.stencil(square, x, q);
      p.fill(1f);
      float found = steps.dot(x, q).read()[0];
      float expected = steps.dot(x, p).read()[0];
      if (!(expected > 0 && Math.abs(found - expected) <= 1e-3 * expected)) {
        throw new WrongResult("the energy", found, expected);
      }
    }
  }
}
