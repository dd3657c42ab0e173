package io.kernelbind.samples.basics;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.Out;
import io.kernelbind.Range;
import io.kernelbind.Source;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Shares one binding among threads, with no lock. */
public class Threads {
  @Source("kernel void fill(global int* row, int value) { row[get_global_id(0)] = value; }")
  interface Filler extends Binding {
    void fill(Range range, @Out int[] row, int value);
  }

  public static void main(String[] args) {
    int[][] rows = new int[4][3];
    try (Filler filler = Device.best().bind(Filler.class)) {
      IntStream.range(0, rows.length).parallel().forEach(i -> filler.fill(Range.of(3), rows[i], i));
    }
    System.out.println(Arrays.deepToString(rows));
  }
}
