package io.kernelbind.samples.basics;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.Range;
import io.kernelbind.Source;
import java.util.Arrays;

/** Binds an interface to a kernel, calls it on a Java array, and releases everything. */
public class Hello {
  @Source("kernel void square(global float* x) { int i = get_global_id(0); x[i] *= x[i]; }")
  interface Squares extends Binding {
    void square(Range range, float[] x);
  }

  public static void main(String[] args) {
    float[] x = {1, 2, 3, 4};
    try (Squares squares = Device.best().bind(Squares.class)) {
      squares.square(Range.of(x.length), x);
    }
    System.out.println(Arrays.toString(x)); // [1.0, 4.0, 9.0, 16.0]
  }
}
