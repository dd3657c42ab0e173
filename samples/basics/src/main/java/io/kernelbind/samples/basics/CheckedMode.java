package io.kernelbind.samples.basics;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.KernelbindException;
import io.kernelbind.Range;
import io.kernelbind.Source;

/** Catches a kernel that writes past the end of its array. */
public class CheckedMode {
  @Source("kernel void clear(global int* x) { x[get_global_id(0)] = 0; }")
  interface Eraser extends Binding {
    void clear(Range range, int[] x);
  }

  public static void main(String[] args) {
    System.setProperty("kernelbind.check", "true"); // or -Dkernelbind.check=true, for any program
    try (Eraser eraser = Device.best().bind(Eraser.class)) {
      eraser.clear(Range.of(10).local(8).roundedUp(), new int[10]); // 16 items for 10 elements
    } catch (KernelbindException e) {
      System.out.println("Caught: " + e.getMessage());
    }
  }
}
