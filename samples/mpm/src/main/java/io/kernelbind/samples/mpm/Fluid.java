package io.kernelbind.samples.mpm;

import io.kernelbind.Binding;
import io.kernelbind.DeviceArray;
import io.kernelbind.Out;
import io.kernelbind.Range;
import io.kernelbind.Source;

/** The three kernels of a step, and one that draws. */
@Source(java = Physics.class)
interface Fluid extends Binding {
  void scatter(
      Range range, DeviceArray<Particle[]> particles, World world, DeviceArray<int[]> sums);

  void settle(Range range, DeviceArray<int[]> sums, World world, DeviceArray<Vector[]> velocities);

  void gather(
      Range range,
      DeviceArray<Particle[]> particles,
      World world,
      DeviceArray<Vector[]> velocities);

  void draw(
      Range range, DeviceArray<Particle[]> particles, World world, int side, @Out int[] picture);
}
