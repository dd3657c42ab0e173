package io.kernelbind.samples.mjpeg;

import io.kernelbind.Binding;
import io.kernelbind.HostArray;
import io.kernelbind.Out;
import io.kernelbind.Range;
import io.kernelbind.Source;

/** Colour conversion, DCT and quantisation of a frame, on Java arrays or on host arrays. */
@Source(resource = "dct.cl")
public interface Dct extends Binding {
  void planar(
      Range range,
      byte[] pixels,
      int width,
      int height,
      int chromaWidth,
      int chromaHeight,
      int limited,
      float[] scales,
      @Out short[] coefficients,
      @Out long[] nonzero);

  void planar(
      Range range,
      HostArray<byte[]> pixels,
      int width,
      int height,
      int chromaWidth,
      int chromaHeight,
      int limited,
      float[] scales,
      @Out HostArray<short[]> coefficients,
      @Out HostArray<long[]> nonzero);

  void bgr(
      Range range,
      byte[] pixels,
      int width,
      int height,
      float[] scales,
      @Out short[] coefficients,
      @Out long[] nonzero);

  void bgr(
      Range range,
      HostArray<byte[]> pixels,
      int width,
      int height,
      float[] scales,
      @Out HostArray<short[]> coefficients,
      @Out HostArray<long[]> nonzero);
}
