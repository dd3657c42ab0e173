package io.kernelbind.samples.basics;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.Range;
import io.kernelbind.Source;
import java.util.Arrays;

/** Runs a chain of calls on Java arrays with one upload, one download and one wait. */
public class Batches {
  @Source(
      """
      kernel void add(global long* to, global const long* from) {
        to[get_global_id(0)] += from[get_global_id(0)];
      }
      """)
  interface Adder extends Binding {
    void add(Range range, long[] to, long[] from);
  }

  public static void main(String[] args) {
    long[] a = {0, 2}; // the Fibonacci and Lucas numbers
    long[] b = {1, 1};
    Device device = Device.best();
    try (Adder adder = device.bind(Adder.class)) {
      device.batch(
          () -> {
            for (int i = 0; i < 25; i++) {
              adder.add(Range.of(2), a, b);
              adder.add(Range.of(2), b, a);
            }
          });
    }
    System.out.println(Arrays.toString(a));
  }
}
