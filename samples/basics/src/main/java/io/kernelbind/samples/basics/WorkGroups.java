package io.kernelbind.samples.basics;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.Local;
import io.kernelbind.Range;
import io.kernelbind.Source;
import java.util.stream.IntStream;

/** Sums an array in groups of 64 items, which share local memory. */
public class WorkGroups {
  @Source(
      """
      kernel void sum(global const int* x, int length, local int* part, global int* total) {
        int i = get_global_id(0), me = get_local_id(0);
        part[me] = i < length ? x[i] : 0;
        for (int step = get_local_size(0) / 2; step > 0; step /= 2) {
          barrier(CLK_LOCAL_MEM_FENCE);
          if (me < step) part[me] += part[me + step];
        }
        if (me == 0) atomic_add(total, part[0]);
      }
      """)
  interface Sums extends Binding {
    int sum(Range range, int[] x, int length, Local part);
  }

  public static void main(String[] args) {
    int[] x = IntStream.rangeClosed(1, 1000).toArray();

    try (Sums sums = Device.best().bind(Sums.class)) {
      Range range = Range.of(x.length).local(64).roundedUp(); // 1,024 items
      System.out.println(sums.sum(range, x, x.length, Local.elements(64)));
    }
  }
}
