package io.kernelbind.samples.basics;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.Item;
import io.kernelbind.KernelMethod;
import io.kernelbind.Over;
import io.kernelbind.Source;
import java.util.Arrays;

/** Binds an interface to a kernel in Java. */
public class JavaKernels {
  @Source(java = Filters.class)
  interface Signals extends Binding {
    float[] smooth(@Over float[] x); // one item for each element; returns the last parameter
  }

  static class Filters {
    @KernelMethod
    static void smooth(float[] x, float[] smoothed) {
      int i = Item.globalId(0);
      smoothed[i] = (x[Math.max(i - 1, 0)] + x[i]) / 2;
    }
  }

  public static void main(String[] args) {
    try (Signals signals = Device.best().bind(Signals.class)) {
      System.out.println(Arrays.toString(signals.smooth(new float[] {2, 4, 8})));
    }
  }
}
