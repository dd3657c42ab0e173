package io.kernelbind.samples.kmeans;

import io.kernelbind.Binding;
import io.kernelbind.DeviceArray;
import io.kernelbind.Each;
import io.kernelbind.Source;
import io.kernelbind.Whole;
import io.kernelbind.algorithms.Algorithms;
import java.util.Arrays;

/** Lloyd's k-means on packed RGB pixels. */
@Source("int3 rgb(int pixel) { return (int3)(pixel >> 16, pixel >> 8, pixel) & 255; }")
interface Palette extends Binding {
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

  @Each("(pixel, shift) -> pixel >> shift & 255")
  DeviceArray<byte[]> channel(DeviceArray<int[]> pixels, int shift);

  @Each("(label, colours) -> colours[label]")
  int[] paint(DeviceArray<int[]> labels, @Whole int[] colours);

  /** Moves each colour to the mean of the pixels that are nearest to it. */
  default void improve(Algorithms algorithms, DeviceArray<int[]> pixels, int[] colours) {
    int k = colours.length;
    try (DeviceArray<int[]> labels = nearest(pixels, colours, k)) {
      long[] counts = algorithms.histogram(labels, k, 0, k);
      Arrays.setAll(colours, i -> counts[i] == 0 ? colours[i] : 0);
      for (int shift = 0; shift < 24; shift += 8) {
        try (DeviceArray<byte[]> channel = channel(pixels, shift);
            DeviceArray<long[]> onDevice = algorithms.unsigned().sumLongByKey(labels, channel, k)) {
          long[] sums = onDevice.read();
          for (int i = 0; i < k; i++) {
            colours[i] |= (int) (sums[i] / Math.max(1, counts[i])) << shift;
          }
        }
      }
    }
  }
}
