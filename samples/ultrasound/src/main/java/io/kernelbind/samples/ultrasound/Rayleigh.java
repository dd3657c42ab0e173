package io.kernelbind.samples.ultrasound;

import io.kernelbind.Binding;
import io.kernelbind.HostArray;
import io.kernelbind.Out;
import io.kernelbind.Range;
import io.kernelbind.Source;

/** One kernel with nine buffers, which are either Java arrays or host arrays. */
@Source(resource = "rayleigh.cl")
interface Rayleigh extends Binding {
  void pressure(
      Range range,
      float wavenumber,
      int patches,
      float[] patchX,
      float[] patchY,
      float[] patchZ,
      float[] area,
      int points,
      float[] x,
      float[] y,
      float[] z,
      @Out float[] real,
      @Out float[] imaginary);

  void pressure(
      Range range,
      float wavenumber,
      int patches,
      HostArray<float[]> patchX,
      HostArray<float[]> patchY,
      HostArray<float[]> patchZ,
      HostArray<float[]> area,
      int points,
      HostArray<float[]> x,
      HostArray<float[]> y,
      HostArray<float[]> z,
      @Out HostArray<float[]> real,
      @Out HostArray<float[]> imaginary);
}
