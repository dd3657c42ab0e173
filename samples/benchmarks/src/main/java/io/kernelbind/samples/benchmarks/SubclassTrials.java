package io.kernelbind.samples.benchmarks;

import com.aparapi.Kernel;
import com.aparapi.Range;
import com.aparapi.device.Device;
import com.aparapi.device.OpenCLDevice;
import io.kernelbind.samples.benchmarks.Subclasses.Work;
import java.io.IOException;
import java.nio.FloatBuffer;
import java.util.SplittableRandom;

/** Subclasses of {@code Kernel}. The class path decides whether that is Aparapi's or ours. */
final class SubclassTrials {
  private static final int SAMPLES = 2000;

  private SubclassTrials() {}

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

  /** Doubles Java arrays. */
  static Trial call(OpenCLDevice device, int length) {
    var kernel = new Twice(Doubling.input(length), new float[length]);
    Range range = Range.create(device, length, Library.GROUP);
    Runnable call = () -> kernel.execute(range);
    return new Trial(
        1,
        call,
        () -> {
          Doubling.verify(FloatBuffer.wrap(kernel.x), FloatBuffer.wrap(kernel.y), call);
          end(kernel);
        });
  }

  /** The same with a new kernel for each call. */
  static Trial fresh(OpenCLDevice device, int length) {
    float[] x = Doubling.input(length);
    float[] y = new float[length];
    Range range = Range.create(device, length, Library.GROUP);
    Runnable call = () -> new Twice(x, y).execute(range).dispose();
    return new Trial(
        1,
        call,
        () -> {
          Doubling.verify(FloatBuffer.wrap(x), FloatBuffer.wrap(y), call);
          end(new Twice(x, y));
        });
  }

  /** The same as the first thing that a JVM does once it has found the device. */
  static Trial first(OpenCLDevice device, int length) {
    return ColdJvm.trial(SubclassTrials.class, device.getName().strip(), String.valueOf(length));
  }

  /** Takes the device and the length. */
  public static void main(String[] args) throws IOException {
    int length = Integer.parseInt(args[1]);
    Range range = Range.create(AparapiLibrary.named(args[0]), length, Library.GROUP);
    var kernel = new Twice(Doubling.input(length), new float[length]);
    ColdJvm.answer();
    kernel.execute(range);
    Doubling.check(kernel.x, kernel.y);
    checkDevice(kernel);
    ColdJvm.answer();
  }

  /** In explicit mode, so that the arrays stay on the device. */
  static Trial classic(OpenCLDevice device, Classic classic) {
    int size = classic.size(device.getType() == Device.TYPE.CPU);
    Work work = Subclasses.of(classic, size);
    Range range = Range.create(device, classic.items(size), Library.GROUP);
    work.setExplicit(true);
    return new Trial(
        1,
        () -> work.execute(range),
        () -> {
          work.get(work.y);
          // At the edge of the set, one rounding changes the number of steps.
          verify(work, classic.items(size), classic == Classic.MANDELBROT ? SAMPLES / 100 : 0);
          end(work);
        });
  }

  private static void verify(Work work, int items, int mayDiffer) {
    int differ = 0;
    for (int i : new SplittableRandom(1).ints(SAMPLES, 0, items).toArray()) {
      float expected = work.at(i);
      if (!(Math.abs(expected - work.y[i]) <= 0.01 * (1 + Math.abs(expected)))
          && ++differ > mayDiffer) {
        throw new WrongResult("element " + i, work.y[i], expected);
      }
    }
  }

  private static void checkDevice(Kernel kernel) {
    if (!kernel.isRunningCL()) {
      throw new IllegalStateException("the kernel has fallen back on Java's threads");
    }
  }

  private static void end(Kernel kernel) {
    checkDevice(kernel);
    kernel.dispose();
  }
}
