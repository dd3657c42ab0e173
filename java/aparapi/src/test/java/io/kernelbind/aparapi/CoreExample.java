package io.kernelbind.aparapi;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.Out;
import io.kernelbind.Range;
import io.kernelbind.Source;

final class CoreExample {
  private CoreExample() {}

  @Source(resource = "/square.cl")
  interface Squarer extends Binding {
    void square(Range range, float[] x, @Out float[] y);
  }

  static float[] squares(float[] x) {
    float[] y = new float[x.length];
    try (Squarer squarer = Device.best().bind(Squarer.class)) {
      squarer.square(Range.of(x.length), x, y);
    }
    return y;
  }
}
