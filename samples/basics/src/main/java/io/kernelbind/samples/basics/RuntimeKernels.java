package io.kernelbind.samples.basics;

import io.kernelbind.Arg;
import io.kernelbind.Device;
import io.kernelbind.Kernel;
import io.kernelbind.Kernels;
import io.kernelbind.Program;
import io.kernelbind.Range;
import java.util.Arrays;

/** Calls a kernel that is known only at run time, with no interface. */
public class RuntimeKernels {
  public static void main(String[] args) {
    String formula = args.length > 0 ? args[0] : "x * x + 1";
    String source =
        "kernel void plot(global int* y) { int x = get_global_id(0); y[x] = " + formula + "; }";
    int[] y = new int[5];
    try (Kernels kernels = Device.best().load(Program.of(source))) {
      Kernel plot = kernels.kernel("plot");
      plot.call(Range.of(y.length), Arg.out(y));
      System.out.println(plot.name() + ": " + Arrays.toString(y));
    }
  }
}
