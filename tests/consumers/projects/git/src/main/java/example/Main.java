package example;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.Parallel;
import io.kernelbind.Range;
import io.kernelbind.Source;
import java.util.Arrays;

public final class Main {
  @Source("kernel void count(global int *out) { out[get_global_id(0)] = get_global_id(0); }")
  interface Count extends Binding {
    void count(Range range, int[] out);
  }

  public static void main(String[] args) {
    int[] out = new int[4];
    try (Count kernels = Device.best().bind(Count.class)) {
      kernels.count(Range.of(4), out);
    }
    try (Parallel parallel = Parallel.on(Device.best())) {
      parallel.forEach(out.length, i -> out[i] *= out[i]);
    }
    System.out.println("squared " + Arrays.toString(out));
  }
}
