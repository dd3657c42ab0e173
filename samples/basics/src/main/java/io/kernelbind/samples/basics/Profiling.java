package io.kernelbind.samples.basics;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.Profile;
import io.kernelbind.Program;
import io.kernelbind.Range;
import io.kernelbind.Source;

/** Shows where the time goes. */
public class Profiling {
  @Source("kernel void wave(global float* x) { int i = get_global_id(0); x[i] = sin(x[i] + i); }")
  interface Waves extends Binding {
    void wave(Range range, float[] x);
  }

  public static void main(String[] args) {
    float[] x = new float[1024];
    // Counts, bytes and host times are always kept. profiled() adds the device's own times.
    try (Waves waves = Device.best().bind(Waves.class, Program.of(Waves.class).profiled())) {
      for (int i = 0; i < 20; i++) {
        waves.wave(Range.of(x.length), x);
      }
      Profile profile = waves.profile();
      System.out.println(profile);
      profile.latest().get(0).events().forEach(System.out::println);
    }
  }
}
