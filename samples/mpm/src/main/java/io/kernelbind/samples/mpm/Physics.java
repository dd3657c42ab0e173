package io.kernelbind.samples.mpm;

import io.kernelbind.Atomics;
import io.kernelbind.Item;
import io.kernelbind.KernelMethod;

/**
 * A weakly compressible fluid in a box, by the moving-least-squares material point method. The unit
 * of length is a cell of the grid, and every particle has a mass of 1.
 */
final class Physics {
  /**
   * Nodes sum in fixed point. Whole numbers give the same sum in any order, so every run is the
   * same. Momentum is in cells per step, which is below 1.
   */
  private static final float UNIT = 0x1p22f;

  private Physics() {}

  /** Hands each particle's mass and momentum, and the push of its pressure, to the grid. */
  @KernelMethod
  static void scatter(Particle[] particles, World world, int[] sums) {
    if (Item.globalId(0) >= particles.length) {
      return;
    }
    Particle p = particles[Item.globalId(0)];
    float push = 4 * world.dt() * world.stiffness() * (1 - p.volume());
    for (int j = p.bottom(); j < p.bottom() + 3; j++) {
      for (int i = p.left(); i < p.left() + 3; i++) {
        float dx = i - p.x();
        float dy = j - p.y();
        float mass = UNIT * weightAt(dx) * weightAt(dy);
        float vx = p.vx() + (p.dxx() + push) * dx + p.dxy() * dy;
        float vy = p.vy() + p.dyx() * dx + (p.dyy() + push) * dy;
        int node = 3 * world.node(i, j);
        Atomics.add(sums, node, Math.round(mass * vx * world.dt()));
        Atomics.add(sums, node + 1, Math.round(mass * vy * world.dt()));
        Atomics.add(sums, node + 2, Math.round(mass));
      }
    }
  }

  /**
   * Turns each node's sums into a velocity, under gravity and inside the walls, and clears them.
   */
  @KernelMethod
  static void settle(int[] sums, World world, Vector[] velocities) {
    int node = Item.globalId(0);
    if (node >= velocities.length) {
      return;
    }
    int mass = sums[3 * node + 2];
    float vx = 0;
    float vy = 0;
    if (mass > 0) {
      vx = sums[3 * node] / (mass * world.dt());
      vy = sums[3 * node + 1] / (mass * world.dt()) - world.dt() * world.gravity();
    }
    sums[3 * node] = 0;
    sums[3 * node + 1] = 0;
    sums[3 * node + 2] = 0;
    velocities[node] =
        new Vector(
            world.insideWalls(node % world.nodes(), vx),
            world.insideWalls(node / world.nodes(), vy));
  }

  /** Reads each particle's velocity and its gradient back from the grid, and moves it. */
  @KernelMethod
  static void gather(Particle[] particles, World world, Vector[] velocities) {
    if (Item.globalId(0) >= particles.length) {
      return;
    }
    Particle p = particles[Item.globalId(0)];
    Vector v = new Vector(0, 0);
    Vector alongX = v;
    Vector alongY = v;
    for (int j = p.bottom(); j < p.bottom() + 3; j++) {
      for (int i = p.left(); i < p.left() + 3; i++) {
        float dx = i - p.x();
        float dy = j - p.y();
        Vector share = velocities[world.node(i, j)].times(weightAt(dx) * weightAt(dy));
        v = v.plus(share);
        alongX = alongX.plus(share.times(4 * dx));
        alongY = alongY.plus(share.times(4 * dy));
      }
    }
    particles[Item.globalId(0)] =
        new Particle(
            world.onGrid(p.x() + world.dt() * v.x()),
            world.onGrid(p.y() + world.dt() * v.y()),
            v.x(),
            v.y(),
            alongX.x(),
            alongY.x(),
            alongX.y(),
            alongY.y(),
            p.volume() * (1 + world.dt() * (alongX.x() + alongY.y())));
  }

  /** Draws each particle as a disc, in a shade from 1 (still) up (fast). The fastest shows. */
  @KernelMethod
  static void draw(Particle[] particles, World world, int side, int[] picture) {
    if (Item.globalId(0) >= particles.length) {
      return;
    }
    Particle p = particles[Item.globalId(0)];
    float scale = (float) side / world.cells();
    float x = (p.x() - world.wall()) * scale;
    float y = side - (p.y() - world.wall()) * scale;
    float radius = Math.max(0.55f * scale, 0.75f);
    // It is 1 after a fall from the top.
    float speed =
        (float)
            Math.sqrt((p.vx() * p.vx() + p.vy() * p.vy()) / (2 * world.gravity() * world.cells()));
    int shade = 1 + (int) (Math.min(speed, 1) * (Gif.SHADES - 1));
    for (int j = Math.max((int) (y - radius), 0); j <= y + radius && j < side; j++) {
      for (int i = Math.max((int) (x - radius), 0); i <= x + radius && i < side; i++) {
        float dx = i + 0.5f - x;
        float dy = j + 0.5f - y;
        if (dx * dx + dy * dy <= radius * radius) {
          Atomics.max(picture, j * side + i, shade);
        }
      }
    }
  }

  /** A particle touches 3 x 3 nodes. This is the quadratic B-spline of its distance from one. */
  private static float weightAt(float distance) {
    float d = Math.abs(distance);
    return d < 0.5f ? 0.75f - d * d : 0.5f * (1.5f - d) * (1.5f - d);
  }
}
