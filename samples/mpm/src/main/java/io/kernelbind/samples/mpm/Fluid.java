package io.kernelbind.samples.mpm;

import io.kernelbind.Binding;
import io.kernelbind.DeviceArray;
import io.kernelbind.Out;
import io.kernelbind.Range;
import io.kernelbind.Source;

/** The three kernels of a step, and one that draws. */
@Source(resource = "fluid.cl")
interface Fluid extends Binding {
  void scatter(
      Range range,
      DeviceArray<Particle[]> particles,
      int count,
      World world,
      DeviceArray<int[]> sums);

  void settle(Range range, DeviceArray<int[]> sums, World world, DeviceArray<float[]> velocities);

  void gather(
      Range range,
      DeviceArray<Particle[]> particles,
      int count,
      World world,
      DeviceArray<float[]> velocities);

  void draw(
      Range range,
      DeviceArray<Particle[]> particles,
      int count,
      World world,
      int side,
      int shades,
      @Out int[] picture);
}
