package io.kernelbind.samples.basics;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.Each;
import io.kernelbind.Over;
import io.kernelbind.Reduce;
import io.kernelbind.Source;
import java.util.Arrays;

/** Binds an interface to a kernel and to two expressions, calls them, and releases everything. */
public class Bindings {
  @Source("kernel void square(global float* x) { int i = get_global_id(0); x[i] *= x[i]; }")
  interface Maths extends Binding {
    void square(@Over float[] x);

    @Each("(a, x) -> a * x")
    float[] times(float a, float[] x);

    @Reduce("x -> x")
    float sum(float[] x);
  }

  public static void main(String[] args) {
    float[] x = {1, 2, 3, 4};
    try (Maths maths = Device.best().bind(Maths.class)) {
      maths.square(x);
      System.out.println(Arrays.toString(x)); // [1.0, 4.0, 9.0, 16.0]
      System.out.println(maths.sum(maths.times(10, x))); // 300.0
    }
  }
}
