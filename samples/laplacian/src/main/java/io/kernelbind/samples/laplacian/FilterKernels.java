package io.kernelbind.samples.laplacian;

import io.kernelbind.Binding;
import io.kernelbind.DeviceArray;
import io.kernelbind.Range;
import io.kernelbind.Source;

/** The kernels of all three filters. Photos are Java arrays; all in between stays on the device. */
@Source(resource = "filters.cl")
interface FilterKernels extends Binding {
  /** A rectangle of pixels, in an image whose rows are {@code stride} pixels long. */
  record Window(int left, int top, int width, int height, int stride) {}

  /** The size of a bilateral grid, whose places are {@code spacing} pixels apart. */
  record Grid(int columns, int rows, int tones, int spacing) {}

  void luminance(Range range, short[] photo, Window window, DeviceArray<float[]> plane);

  void relight(
      Range range,
      short[] from,
      Window source,
      DeviceArray<float[]> before,
      DeviceArray<float[]> after,
      short[] to,
      Window target);

  void remap(
      Range range,
      DeviceArray<float[]> plane,
      int width,
      int height,
      float tone,
      float spread,
      float detail,
      DeviceArray<float[]> remapped);

  void shrink(
      Range range, DeviceArray<float[]> fine, int width, int height, DeviceArray<float[]> coarse);

  void collect(
      Range range,
      DeviceArray<float[]> original,
      int width,
      int height,
      float tone,
      float spread,
      DeviceArray<float[]> fine,
      DeviceArray<float[]> coarse,
      DeviceArray<float[]> details);

  void collapse(
      Range range,
      DeviceArray<float[]> coarse,
      int width,
      int height,
      DeviceArray<float[]> details);

  void blurRows(
      Range range,
      short[] photo,
      Window window,
      float[] weights,
      int radius,
      DeviceArray<float[]> rows);

  void blurColumns(
      Range range,
      DeviceArray<float[]> rows,
      float[] weights,
      int radius,
      short[] photo,
      Window window);

  void splat(
      Range range,
      short[] photo,
      Window window,
      DeviceArray<float[]> plane,
      Grid grid,
      DeviceArray<float[]> cells);

  void blurGrid(Range range, DeviceArray<float[]> cells, Grid grid, DeviceArray<float[]> blurred);

  void slice(
      Range range,
      DeviceArray<float[]> plane,
      Grid grid,
      DeviceArray<float[]> cells,
      short[] photo,
      Window window);

  /** Groups of one shape suit every size of image, so a CPU driver compiles each kernel once. */
  static Range over(int width, int height) {
    return Range.of(width, height).local(16, 4).roundedUp();
  }
}
