package io.kernelbind.samples.benchmarks;

import java.nio.FloatBuffer;

/** The input of {@code twice}, and the check of its output. */
final class Doubling {
  private Doubling() {}

  static float[] input(int length) {
    return fill(FloatBuffer.allocate(length)).array();
  }

  /** Scattered values from 1 to 2. */
  static FloatBuffer fill(FloatBuffer x) {
    for (int i = 0; i < x.limit(); i++) {
      x.put(i, 1 + ((i * 0x9E3779B1) >>> 9) * 0x1p-23f);
    }
    return x;
  }

  /** Checks the last timed call, then one more on changed input, which a stale copy would fail. */
  static void verify(FloatBuffer x, FloatBuffer y, Runnable call) {
    check(x, y);
    int middle = x.limit() / 2;
    x.put(middle, x.get(middle) + 1);
    call.run();
    check(x, y);
  }

  /** Changes one element before the call, and checks it afterwards. */
  static void stepAndCheck(float[] x, float[] y, Runnable call) {
    x[0]++;
    call.run();
    if (y[0] != 2 * x[0]) {
      throw new WrongResult("element 0", y[0], 2 * x[0]);
    }
  }

  static void check(float[] x, float[] y) {
    check(FloatBuffer.wrap(x), FloatBuffer.wrap(y));
  }

  static void check(FloatBuffer x, FloatBuffer y) {
    for (int i = 0; i < x.limit(); i++) {
      if (y.get(i) != 2 * x.get(i)) {
        throw new WrongResult("element " + i, y.get(i), 2 * x.get(i));
      }
    }
  }
}
