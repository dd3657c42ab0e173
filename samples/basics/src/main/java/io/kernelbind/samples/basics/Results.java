package io.kernelbind.samples.basics;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.Over;
import io.kernelbind.Source;
import java.util.Arrays;

/** Leaves out the range and the result, and passes rows. */
public class Results {
  @Source(
      """
      kernel void mirror(global const int* image, global int* mirrored) {
        int x = get_global_id(0), width = get_global_size(0), row = width * get_global_id(1);
        mirrored[row + x] = image[row + width - 1 - x];
      }

      kernel void countAbove(global const int* x, int limit, global int* count) {
        if (x[get_global_id(0)] > limit) atomic_inc(count);
      }
      """)
  interface Pictures extends Binding {
    int[][] mirror(@Over int[][] image); // a 2-D range; the last parameter is returned

    int countAbove(@Over int[] x, int limit); // the kernel adds to one int, which starts as zero
  }

  public static void main(String[] args) {
    try (Pictures pictures = Device.best().bind(Pictures.class)) {
      int[][] mirrored = pictures.mirror(new int[][] {{1, 2, 3}, {4, 5, 6}});
      System.out.println(Arrays.deepToString(mirrored) + " " + pictures.countAbove(mirrored[1], 4));
    }
  }
}
