package io.kernelbind.samples.deblur;

import io.kernelbind.signal.Weights;
import java.util.Arrays;

/** A lens that is out of focus, and so makes a disc of each point. The radius is in pixels. */
record Lens(double radius) {
  /** The pixels from the disc's centre to the last that it touches. */
  int reach() {
    return (int) Math.ceil(radius);
  }

  Weights weights() {
    return Weights.of(disc(), side(), side());
  }

  /** The disc around the first element of a plane that wraps around. */
  float[] spread(int height, int width) {
    double[] disc = disc();
    float[] plane = new float[height * width];
    for (int i = 0; i < disc.length; i++) {
      int y = Math.floorMod(i / side() - reach(), height);
      int x = Math.floorMod(i % side() - reach(), width);
      plane[y * width + x] += (float) disc[i];
    }
    return plane;
  }

  private int side() {
    return 2 * reach() + 1;
  }

  private double[] disc() {
    double[] disc = new double[side() * side()];
    for (int i = 0; i < disc.length; i++) {
      int y = i / side() - reach();
      int x = i % side() - reach();
      disc[i] = Math.max(0, Math.min(1, radius + 0.5 - Math.hypot(x, y)));
    }
    double total = Arrays.stream(disc).sum();
    return Arrays.stream(disc).map(weight -> weight / total).toArray();
  }
}
