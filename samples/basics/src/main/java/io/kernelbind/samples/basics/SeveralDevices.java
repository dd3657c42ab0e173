package io.kernelbind.samples.basics;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.Range;
import io.kernelbind.Source;
import java.util.Arrays;

/** Lists the devices, and binds over them all. Each call goes to the least busy. */
public class SeveralDevices {
  @Source("kernel void increment(global int* x) { x[get_global_id(0)]++; }")
  interface Counter extends Binding {
    void increment(Range range, int[] x);
  }

  public static void main(String[] args) {
    for (Device device : Device.all()) {
      System.out.println(device.index() + ": " + device.name() + ", " + device.kind());
    }
    int[][] rows = {{1}, {2}, {3}, {4}};
    try (Counter counter = Device.bind(Device.all(), Counter.class)) {
      Arrays.stream(rows).parallel().forEach(row -> counter.increment(Range.of(row.length), row));
    }
    System.out.println(Arrays.deepToString(rows));
  }
}
