package io.kernelbind.samples.basics;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.Out;
import io.kernelbind.Range;
import io.kernelbind.Source;
import io.kernelbind.Split;
import java.util.Arrays;

/**
 * Marks the arrays that each row of the range has its own share of, so that they may be any size.
 */
public class SplitCalls {
  @Source(
      """
      kernel void blur(global const float* image, global float* blurred, global const float* weights) {
        long x = get_global_id(0), y = get_global_id(1), width = get_global_size(0), last = get_global_size(1) - 1;
        for (int k = -1; k <= 1; k++) blurred[y * width + x] += weights[k + 1] * image[clamp(y + k, 0L, last) * width + x];
      }
      """)
  interface Blur extends Binding {
    void blur(
        Range range, @Split(halo = 1) float[] image, @Split @Out float[] blurred, float[] weights);
  }

  public static void main(String[] args) {
    float[] image = {0, 0, 8, 4, 0, 0};
    float[] blurred = new float[image.length];
    try (Blur blur = Device.best().bind(Blur.class)) {
      blur.blur(Range.of(2, 3), image, blurred, new float[] {0.25f, 0.5f, 0.25f});
    }
    System.out.println(Arrays.toString(blurred));
  }
}
