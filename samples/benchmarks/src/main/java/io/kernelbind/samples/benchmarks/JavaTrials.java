package io.kernelbind.samples.benchmarks;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.Item;
import io.kernelbind.Kernel;
import io.kernelbind.KernelMethod;
import io.kernelbind.Kernels;
import io.kernelbind.Out;
import io.kernelbind.Program;
import io.kernelbind.Range;
import io.kernelbind.Scope;
import io.kernelbind.Source;
import java.nio.FloatBuffer;

/** The tasks for kernels in Java, and for the same kernels in C. */
final class JavaTrials {
  @Source(java = Twice.class)
  interface Doubler extends Binding {
    void twice(Range range, float[] x, @Out float[] y);
  }

  static final class Twice {
    private Twice() {}

    @KernelMethod
    static void twice(float[] x, float[] y) {
      int i = Item.globalId(0);
      y[i] = 2 * x[i];
    }
  }

  private static final int SAMPLES = 500;

  private JavaTrials() {}

  static Trial call(Device device, int length) {
    Doubler doubler = device.bind(Doubler.class);
    float[] x = Doubling.input(length);
    float[] y = new float[length];
    Range range = Range.of(length).local(Library.GROUP);
    Runnable call = () -> doubler.twice(range, x, y);
    return new Trial(
        1,
        call,
        () -> {
          try (doubler) {
            Doubling.verify(FloatBuffer.wrap(x), FloatBuffer.wrap(y), call);
          }
        });
  }

  static Trial classic(Device device, Task task, Classic classic) {
    int size = classic.size(device.kind() == Device.Kind.CPU);
    float[] input = Doubling.input(classic.length(size));
    Scope scope = device.scope();
    DeviceArray<float[]> x = scope.upload(input);
    DeviceArray<float[]> y = scope.upload(input);
    Kernels kernels = device.load(program(task));
    Kernel kernel = kernels.kernel(classic.kernelName());
    Range range = Range.of(classic.items(size)).local(Library.GROUP);
    Runnable work = () -> kernel.call(range, x, y, size);
    return new Trial(
        1,
        work,
        () -> {
          try (scope;
              kernels) {
            y.write(input);
            work.run();
            boolean exact = task == Task.JAVA_CLASSIC || task == Task.C_CLASSIC;
            check(classic, size, input, y.read(), exact);
          }
        });
  }

  private static Program program(Task task) {
    Program c = Program.resource(JavaTrials.class, "classics.cl");
    return switch (task) {
      case JAVA_CLASSIC -> Program.java(Classics.class);
      case FAST_JAVA_CLASSIC -> Program.java(Classics.class).fastMath();
      case C_CLASSIC -> c.define("AS_JAVA").option("-cl-fp32-correctly-rounded-divide-sqrt");
      default -> c.option("-cl-fast-relaxed-math");
    };
  }

  /** Without Java's rules, a few points on the edge of the Mandelbrot set differ by any amount. */
  private static void check(Classic classic, int size, float[] x, float[] y, boolean exact) {
    int allowed = exact ? 0 : SAMPLES / 50;
    for (long sample = 0; sample < SAMPLES; sample++) {
      int i = (int) (sample * 0x9E3779B1L % classic.items(size));
      float expected = Classics.onJvm(classic, x, i, size);
      float tolerance = exact ? 0 : 1e-2f * Math.abs(expected);
      if (!(Math.abs(y[i] - expected) <= tolerance) && allowed-- == 0) {
        throw new WrongResult("element " + i, y[i], expected);
      }
    }
  }
}
