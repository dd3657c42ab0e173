package io.kernelbind.samples.mpm;

import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.Range;
import java.io.IOException;

/** Runs a fluid. The particles stay on the device; only each frame's picture comes down. */
record Simulation(World world, int frames, int side) {
  /** Takes a frame: 0 where there is no fluid, and up to {@link Gif#SHADES} where it is fast. */
  interface Viewer {
    void show(int[] picture) throws IOException;
  }

  /** Returns the particles as they are in the last frame. */
  Particle[] run(Device device, Fluid fluid, Particle[] start, Viewer viewer) throws IOException {
    int count = start.length;
    long nodes = (long) world.nodes() * world.nodes();
    Range eachParticle = Range.of(count).local(64).roundedUp();
    Range eachNode = Range.of(nodes).local(64).roundedUp();
    int[] picture = new int[side * side];

    try (DeviceArray<Particle[]> particles = device.allocate(Particle[].class, count);
        DeviceArray<int[]> sums = device.allocate(int[].class, 3 * nodes);
        DeviceArray<Vector[]> velocities = device.allocate(Vector[].class, nodes)) {
      particles.write(start);
      for (int frame = 0; frame < frames; frame++) {
        device.batch(
            () -> {
              for (int step = 0; step < world.stepsPerFrame(); step++) {
                fluid.scatter(eachParticle, particles, world, sums);
                fluid.settle(eachNode, sums, world, velocities);
                fluid.gather(eachParticle, particles, world, velocities);
              }
              fluid.draw(eachParticle, particles, world, side, picture);
            });
        viewer.show(picture);
      }
      return particles.read();
    }
  }
}
