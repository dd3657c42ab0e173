package io.kernelbind.samples.basics;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.Program;
import io.kernelbind.Range;
import io.kernelbind.Source;
import java.util.Arrays;

/** Fixes a type and a constant when the kernel is built. */
public class Defines {
  @Source(
      value = "kernel void scale(global T* x) { x[get_global_id(0)] *= FACTOR; }",
      defines = "T=float")
  interface Scaler extends Binding {
    void scale(Range range, float[] x);
  }

  public static void main(String[] args) {
    float[] x = {1, 2};
    Program program = Program.of(Scaler.class).define("FACTOR", 0.1f);
    try (Scaler scaler = Device.best().bind(Scaler.class, program)) {
      scaler.scale(Range.of(x.length), x);
    }
    System.out.println(Arrays.toString(x));
  }
}
