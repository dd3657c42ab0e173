package io.kernelbind.samples.basics;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.Over;
import io.kernelbind.Source;
import java.util.Arrays;

/** Keeps data on the device from one call to the next. */
public class DeviceArrays {
  @Source("kernel void twice(global int* x) { x[get_global_id(0)] *= 2; }")
  interface Doubler extends Binding {
    void twice(@Over DeviceArray<int[]> x);
  }

  public static void main(String[] args) {
    Device device = Device.best();
    try (Doubler doubler = device.bind(Doubler.class);
        DeviceArray<int[]> x = device.upload(new int[] {1, 2, 3, 4})) {
      for (int i = 0; i < 10; i++) {
        doubler.twice(x);
      }
      x.slice(2, 2).fill(-1);
      System.out.println(Arrays.toString(x.read())); // [1024, 2048, -1, -1]
    }
  }
}
