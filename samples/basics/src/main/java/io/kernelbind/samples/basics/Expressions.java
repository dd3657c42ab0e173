package io.kernelbind.samples.basics;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.Each;
import io.kernelbind.InOut;
import io.kernelbind.Reduce;
import io.kernelbind.Scope;
import io.kernelbind.Whole;

/** Computes with no kernel to write, and lets a scope dispose of everything. */
public class Expressions {
  interface Maths extends Binding {
    @Each("(a, x, y) -> a * x + y")
    DeviceArray<float[]> axpy(float a, DeviceArray<float[]> x, float[] y);

    @Each("(x, k) -> { x *= k; }")
    void scale(@InOut DeviceArray<float[]> x, float k);

    @Each("(x, table) -> table[x & 255]")
    int[] lookUp(byte[] x, @Whole int[] table);

    @Reduce(value = "x -> x", by = "max(a, b)")
    float largest(DeviceArray<float[]> x);
  }

  public static void main(String[] args) {
    try (Scope scope = Device.best().scope()) {
      Maths maths = scope.bind(Maths.class);
      DeviceArray<float[]> x = scope.upload(new float[] {1, 2, 3});
      DeviceArray<float[]> y = maths.axpy(2, x, new float[] {30, 20, 10}); // joins the scope of x
      maths.scale(y, 0.5f);
      System.out.println(maths.largest(y)); // 16.0
    }
  }
}
