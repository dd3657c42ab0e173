package io.kernelbind.samples.mpm;

import java.util.ArrayList;
import java.util.SplittableRandom;

/**
 * A box one metre wide and its physics, in cells and seconds.
 *
 * @param nodes along each side of the box
 * @param wall how many of those are inside each wall
 */
record World(int nodes, int wall, float dt, float gravity, float stiffness) {
  private static final double FRAME_SECONDS = 0.02;
  private static final int WALL = 2;

  /** In metres a second: far below water's, for longer steps, but far above the flow's. */
  private static final float SPEED_OF_SOUND = 20;

  static World of(int cells) {
    if (cells < 4 || cells > 512) {
      throw new IllegalArgumentException("the box must be from 4 to 512 cells wide, not " + cells);
    }
    float sound = SPEED_OF_SOUND * cells;
    // Sound may cross 0.4 of a cell in one step.
    return new World(cells + 1 + 2 * WALL, WALL, 0.4f / sound, 9.8f * cells, sound * sound);
  }

  int cells() {
    return nodes - 1 - 2 * wall;
  }

  int node(int column, int row) {
    return row * nodes + column;
  }

  /** What is left of a velocity along one axis, at a node with that index on it. */
  float insideWalls(int index, float velocity) {
    boolean outwards = velocity < 0 ? index <= wall : index >= wall + cells();
    return outwards ? 0 : velocity;
  }

  /** Whatever the physics does, a particle's nodes stay on the grid. */
  float onGrid(float position) {
    return Math.min(Math.max(position, 1), nodes - 2);
  }

  int stepsPerFrame() {
    return (int) Math.round(FRAME_SECONDS / dt);
  }

  /** A column of water at the left wall and a ball of it in the air, four particles to a cell. */
  Particle[] damBreak() {
    var particles = new ArrayList<Particle>();
    var random = new SplittableRandom(1);
    int across = 2 * cells();
    for (int j = 0; j < across; j++) {
      for (int i = 0; i < across; i++) {
        double x = (i + random.nextDouble(0.25, 0.75)) / across;
        double y = (j + random.nextDouble(0.25, 0.75)) / across;
        if ((x < 0.3 && y < 0.6) || Math.hypot(x - 0.7, y - 0.8) < 0.11) {
          particles.add(Particle.atRest(wall + x * cells(), wall + y * cells()));
        }
      }
    }
    return particles.toArray(new Particle[0]);
  }
}
