package io.kernelbind.samples.kmeans;

import io.kernelbind.Binding;
import io.kernelbind.DeviceArray;
import io.kernelbind.Each;
import io.kernelbind.Reduce;
import io.kernelbind.Source;
import io.kernelbind.Whole;

/** Lloyd's k-means on packed RGB pixels. */
@Source("int3 rgb(int pixel) { return (int3)(pixel >> 16, pixel >> 8, pixel) & 255; }")
interface Palette extends Binding {
  record Sum(long r, long g, long b, long count) {}

  @Each(
      """
      (pixel, colours, k) -> {
        int best = INT_MAX; // The squared distance, above the colour's number.
        for (int i = 0; i < k; i++) {
          int3 d = rgb(pixel) - rgb(colours[i]);
          best = min(best, (d.x * d.x + d.y * d.y + d.z * d.z) << 8 | i);
        }
        return best & 255;
      }\
      """)
  DeviceArray<int[]> nearest(DeviceArray<int[]> pixels, @Whole int[] colours, int k);

  @Reduce(
      value = "(p, label, i) -> label == i ? (Sum) {rgb(p).x, rgb(p).y, rgb(p).z, 1} : (Sum) {0}",
      by = "(Sum) {a.r + b.r, a.g + b.g, a.b + b.b, a.count + b.count}")
  Sum sum(DeviceArray<int[]> pixels, DeviceArray<int[]> labels, int colour);

  @Each("(label, colours) -> colours[label]")
  int[] paint(DeviceArray<int[]> labels, @Whole int[] colours);

  /** Moves each colour to the mean of the pixels that are nearest to it. */
  default void improve(DeviceArray<int[]> pixels, int[] colours) {
    try (DeviceArray<int[]> labels = nearest(pixels, colours, colours.length)) {
      for (int i = 0; i < colours.length; i++) {
        Sum s = sum(pixels, labels, i);
        long n = s.count;
        colours[i] = n == 0 ? colours[i] : (int) (s.r / n * 65536 + s.g / n * 256 + s.b / n);
      }
    }
  }
}
