package io.kernelbind.samples.ultrasound;

import io.kernelbind.Device;
import io.kernelbind.HostArray;
import io.kernelbind.Range;
import io.kernelbind.samples.ultrasound.Transducer.Patch;
import java.nio.FloatBuffer;
import java.util.List;

/**
 * Computes a field. Each call makes its nine buffers afresh, which needs no care from the caller.
 */
record Solver(float wavenumber, List<Patch> patches, Grid grid) {
  Solver(Transducer bowl, int patchesPerWavelength, Grid grid) {
    this((float) bowl.wavenumber(), bowl.patches(patchesPerWavelength), grid);
  }

  /** The arrays are garbage after the call, like any others. */
  Field onJavaArrays(Rayleigh rayleigh) {
    int count = patches.size();
    float[] patchX = new float[count];
    float[] patchY = new float[count];
    float[] patchZ = new float[count];
    float[] area = new float[count];
    float[] x = new float[grid.points()];
    float[] y = new float[grid.points()];
    float[] z = new float[grid.points()];
    float[] real = new float[grid.points()];
    float[] imaginary = new float[grid.points()];

    putPatches(view(patchX), view(patchY), view(patchZ), view(area));
    putPoints(view(x), view(z));
    rayleigh.pressure(
        range(),
        wavenumber,
        count,
        patchX,
        patchY,
        patchZ,
        area,
        grid.points(),
        x,
        y,
        z,
        real,
        imaginary);
    return new Field(grid, view(real), view(imaginary));
  }

  /**
   * Java writes and reads the very memory that a CPU device computes on, or a GPU transfers from.
   */
  Field onHostArrays(Rayleigh rayleigh, Device device) {
    int count = patches.size();
    try (var patchX = device.allocateHost(float[].class, count);
        var patchY = device.allocateHost(float[].class, count);
        var patchZ = device.allocateHost(float[].class, count);
        var area = device.allocateHost(float[].class, count);
        var x = device.allocateHost(float[].class, grid.points());
        var y = device.allocateHost(float[].class, grid.points());
        var z = device.allocateHost(float[].class, grid.points());
        var real = device.allocateHost(float[].class, grid.points());
        var imaginary = device.allocateHost(float[].class, grid.points())) {
      putPatches(view(patchX), view(patchY), view(patchZ), view(area));
      putPoints(view(x), view(z));
      rayleigh.pressure(
          range(),
          wavenumber,
          count,
          patchX,
          patchY,
          patchZ,
          area,
          grid.points(),
          x,
          y,
          z,
          real,
          imaginary);
      return new Field(grid, view(real), view(imaginary));
    }
  }

  private Range range() {
    return Range.of(grid.points()).local(64).roundedUp();
  }

  private void putPatches(FloatBuffer x, FloatBuffer y, FloatBuffer z, FloatBuffer area) {
    for (Patch patch : patches) {
      x.put(patch.x());
      y.put(patch.y());
      z.put(patch.z());
      area.put(patch.area());
    }
  }

  /** Every point's y is 0, which is how arrays of both kinds start. */
  private void putPoints(FloatBuffer x, FloatBuffer z) {
    for (int row = 0; row < grid.rows(); row++) {
      for (int column = 0; column < grid.columns(); column++) {
        x.put((float) grid.x(row));
        z.put((float) grid.z(column));
      }
    }
  }

  private static FloatBuffer view(float[] array) {
    return FloatBuffer.wrap(array);
  }

  private static FloatBuffer view(HostArray<float[]> array) {
    return array.bytes().asFloatBuffer();
  }
}
