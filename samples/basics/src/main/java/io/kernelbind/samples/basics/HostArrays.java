package io.kernelbind.samples.basics;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.HostArray;
import io.kernelbind.Range;
import io.kernelbind.Source;
import java.nio.FloatBuffer;

/** Works in page-locked memory: no copy on a CPU device, and the full bus rate on a GPU. */
public class HostArrays {
  @Source("kernel void negate(global float* x) { x[get_global_id(0)] *= -1; }")
  interface Negator extends Binding {
    void negate(Range range, HostArray<float[]> x);
  }

  public static void main(String[] args) {
    Device device = Device.best();
    try (Negator negator = device.bind(Negator.class);
        HostArray<float[]> x = device.allocateHost(float[].class, 1024)) {
      FloatBuffer view = x.bytes().asFloatBuffer();
      view.put(7, 1.5f);
      negator.negate(Range.of(x.length()), x);
      System.out.println(view.get(7)); // -1.5
    }
  }
}
