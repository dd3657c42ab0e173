package example;

import io.kernelbind.Binding;
import io.kernelbind.BuildException;
import io.kernelbind.Device;
import io.kernelbind.Parallel;
import io.kernelbind.Program;
import io.kernelbind.Range;
import io.kernelbind.Source;
import java.util.Arrays;

public final class Main {
  @Source(resource = "negate.cl")
  interface Negate extends Binding {
    void negate(Range range, int[] values);
  }

  public static void main(String[] args) {
    int[] values = {1, 2, 3};
    try (Negate kernels = Device.best().bind(Negate.class)) {
      kernels.negate(Range.of(3), values);
    }
    try (Parallel parallel = Parallel.on(Device.best())) {
      parallel.forEach(values.length, i -> values[i] *= 10);
    }
    System.out.println(Arrays.toString(values) + " from " + Device.class.getName());

    // Native code must find the exceptions under their new names too.
    try {
      Device.best().load(Program.of("#error on purpose")).dispose();
    } catch (BuildException expected) {
      System.out.println("caught " + expected.getClass().getName());
    }
  }
}
