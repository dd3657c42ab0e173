package io.kernelbind.samples.benchmarks;

import com.aparapi.Kernel;
import com.aparapi.Range;
import com.aparapi.device.OpenCLDevice;
import java.nio.FloatBuffer;

/** {@code y = 2x} as a class that Aparapi translates. The drop-in has no such thing. */
final class AparapiKernel {
  private AparapiKernel() {}

  private static final class Twice extends Kernel {
    final float[] x;
    final float[] y;

    Twice(float[] x, float[] y) {
      this.x = x;
      this.y = y;
    }

    @Override
    public void run() {
      int i = getGlobalId();
      y[i] = 2 * x[i];
    }
  }

  static Trial open(OpenCLDevice device, int length) {
    var kernel = new Twice(Doubling.input(length), new float[length]);
    Range range = Range.create(device, length, Library.GROUP);
    Runnable call = () -> kernel.execute(range);
    return new Trial(
        1,
        call,
        () -> {
          Doubling.verify(FloatBuffer.wrap(kernel.x), FloatBuffer.wrap(kernel.y), call);
          if (!kernel.isRunningCL()) {
            throw new IllegalStateException("Aparapi has fallen back on Java's threads");
          }
          kernel.dispose();
        });
  }
}
