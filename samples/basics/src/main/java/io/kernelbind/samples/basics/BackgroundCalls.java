package io.kernelbind.samples.basics;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.Name;
import io.kernelbind.Range;
import io.kernelbind.Source;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;

/** Starts a call, and does something else while it runs. */
public class BackgroundCalls {
  @Source("kernel void cube(global int* x) { int i = get_global_id(0); x[i] *= x[i] * x[i]; }")
  interface Cubes extends Binding {
    @Name("cube")
    CompletableFuture<Void> cubeAsync(Range range, int[] x);
  }

  public static void main(String[] args) {
    int[] x = {1, 2, 3};
    try (Cubes cubes = Device.best().bind(Cubes.class)) {
      CompletableFuture<Void> done = cubes.cubeAsync(Range.of(x.length), x);
      System.out.println("Started"); // x belongs to the call until it is done
      done.thenRun(() -> System.out.println(Arrays.toString(x))).join();
    }
  }
}
