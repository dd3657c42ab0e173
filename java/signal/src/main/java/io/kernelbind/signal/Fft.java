package io.kernelbind.signal;

import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.Range;

/**
 * Fourier transforms of any length, in one to three dimensions, on one device. Any thread may call
 * them, inside a batch too.
 *
 * <pre>{@code
 * try (Fft fft = Fft.on(device)) {
 *   fft.forward(z, height, width);
 *   fft.inverse(z, height, width);
 * }
 * }</pre>
 *
 * <p>A complex number is its real part and then its imaginary part. The last size varies fastest,
 * and with no sizes the whole array is one transform. An array that holds several transforms of the
 * given sizes is a batch of them. Signs, scaling and layout are NumPy's.
 *
 * <p>The first transform of each size builds kernels, so keep one {@code Fft}.
 */
public final class Fft implements AutoCloseable {
  private final Engine engine;
  private final Transforms transforms;

  Fft(Engine engine) {
    this.engine = engine;
    this.transforms = new Transforms(engine);
  }

  /** The transforms for a device. */
  public static Fft on(Device device) {
    return new Fft(Engine.on("Fft", device));
  }

  /**
   * A length to pad to, whose transform is quick. It is even, at least {@code length}, and at most
   * about a quarter more.
   */
  public static int fastLength(int length) {
    if (length < 1 || Factors.roundUp(length) > Integer.MAX_VALUE) {
      throw new IllegalArgumentException(
          "Fft.fastLength: the length must be from 1 to 7 * 2^28, and is " + length);
    }
    return (int) Factors.roundUp(length);
  }

  /** Replaces complex numbers with their spectrum. */
  public void forward(float[] z, int... sizes) {
    complex("forward", z, sizes, Direction.FORWARD);
  }

  /** As {@link #forward(float[], int...)}. */
  public void forward(double[] z, int... sizes) {
    complex("forward", z, sizes, Direction.FORWARD);
  }

  /** As {@link #forward(float[], int...)}. */
  public void forward(DeviceArray<?> z, int... sizes) {
    complex("forward", z, sizes, Direction.FORWARD);
  }

  /** Replaces a spectrum with its complex numbers, and divides by the number of elements. */
  public void inverse(float[] z, int... sizes) {
    complex("inverse", z, sizes, Direction.INVERSE);
  }

  /** As {@link #inverse(float[], int...)}. */
  public void inverse(double[] z, int... sizes) {
    complex("inverse", z, sizes, Direction.INVERSE);
  }

  /** As {@link #inverse(float[], int...)}. */
  public void inverse(DeviceArray<?> z, int... sizes) {
    complex("inverse", z, sizes, Direction.INVERSE);
  }

  /**
   * Writes the half spectrum of real numbers with these sizes. Its last axis has {@code n / 2 + 1}
   * complex elements where theirs has {@code n}.
   */
  public void forwardReal(float[] x, float[] spectrum, int... sizes) {
    forwardRealInto(x, spectrum, sizes);
  }

  /** As {@link #forwardReal(float[], float[], int...)}. */
  public void forwardReal(double[] x, double[] spectrum, int... sizes) {
    forwardRealInto(x, spectrum, sizes);
  }

  /** As {@link #forwardReal(float[], float[], int...)}. */
  public <A> void forwardReal(DeviceArray<A> x, DeviceArray<A> spectrum, int... sizes) {
    forwardRealInto(x, spectrum, sizes);
  }

  /** Returns the half spectrum of real numbers in a new array. */
  public float[] forwardReal(float[] x, int... sizes) {
    return forwardRealNew(x, sizes);
  }

  /** As {@link #forwardReal(float[], int...)}. */
  public double[] forwardReal(double[] x, int... sizes) {
    return forwardRealNew(x, sizes);
  }

  /** As {@link #forwardReal(float[], int...)}. The result joins the input's scope, if any. */
  public <A> DeviceArray<A> forwardReal(DeviceArray<A> x, int... sizes) {
    return forwardRealNew(x, sizes);
  }

  /**
   * Writes the real numbers that have a half spectrum, which stays as it is. The sizes are those of
   * {@code x}.
   */
  public void inverseReal(float[] spectrum, float[] x, int... sizes) {
    inverseRealInto(spectrum, x, sizes);
  }

  /** As {@link #inverseReal(float[], float[], int...)}. */
  public void inverseReal(double[] spectrum, double[] x, int... sizes) {
    inverseRealInto(spectrum, x, sizes);
  }

  /** As {@link #inverseReal(float[], float[], int...)}. */
  public <A> void inverseReal(DeviceArray<A> spectrum, DeviceArray<A> x, int... sizes) {
    inverseRealInto(spectrum, x, sizes);
  }

  /**
   * Returns the real numbers that have a half spectrum in a new array. The sizes are theirs. With
   * none, their length is taken to be even.
   */
  public float[] inverseReal(float[] spectrum, int... sizes) {
    return inverseRealNew(spectrum, sizes);
  }

  /** As {@link #inverseReal(float[], int...)}. */
  public double[] inverseReal(double[] spectrum, int... sizes) {
    return inverseRealNew(spectrum, sizes);
  }

  /** As {@link #inverseReal(float[], int...)}. The result joins the input's scope, if any. */
  public <A> DeviceArray<A> inverseReal(DeviceArray<A> spectrum, int... sizes) {
    return inverseRealNew(spectrum, sizes);
  }

  /**
   * Releases the plans, each as soon as no call uses it. Any thread may call it, any number of
   * times.
   */
  public void dispose() {
    engine.plans.close();
  }

  /** The same as {@link #dispose}. */
  @Override
  public void close() {
    dispose();
  }

  private void complex(String method, Object array, int[] given, Direction direction) {
    Operand z = engine.operand(method, "z", array);
    Sizes sizes = Sizes.of(z.label(), given, z.length() / 2);
    long count = sizes.countIn(z, 2 * sizes.elements());
    if (count > 0 && !z.isInJava() && transforms.isOnePass(z.precision(), sizes)) {
      // A batch around one launch would only add to its cost.
      transforms.complex(z, sizes, direction);
      return;
    }
    Chunks.run(
        engine,
        z,
        z,
        count,
        Transforms.complexScratch(sizes),
        (part, same) -> transforms.complex(part, sizes, direction));
  }

  private void forwardRealInto(Object from, Object to, int[] given) {
    Operand x = engine.operand("forwardReal", "x", from);
    Operand spectrum = engine.operand("forwardReal", "spectrum", to);
    real(x, spectrum, Sizes.of(x.label(), given, x.length()), Direction.FORWARD);
  }

  private void inverseRealInto(Object from, Object to, int[] given) {
    Operand spectrum = engine.operand("inverseReal", "spectrum", from);
    Operand x = engine.operand("inverseReal", "x", to);
    real(x, spectrum, Sizes.of(x.label(), given, x.length()), Direction.INVERSE);
  }

  private <A> A forwardRealNew(A from, int[] given) {
    Operand x = engine.operand("forwardReal", "x", from);
    Sizes sizes = Sizes.of(x.label(), given, x.length());
    long count = sizes.countIn(x, sizes.elements());
    long length = count * 2 * sizes.halved().elements();
    long scratch = count * Transforms.realScratch(sizes);
    return Operand.like(
        from,
        engine.result(x, length, scratch, spectrum -> real(x, spectrum, sizes, Direction.FORWARD)));
  }

  private <A> A inverseRealNew(A from, int[] given) {
    Operand spectrum = engine.operand("inverseReal", "spectrum", from);
    Sizes sizes = Sizes.of(spectrum.label(), given, 2 * (spectrum.length() / 2 - 1));
    long count = sizes.countIn(spectrum, 2 * sizes.halved().elements());
    long length = count * sizes.elements();
    long scratch = count * Transforms.realScratch(sizes);
    return Operand.like(
        from,
        engine.result(spectrum, length, scratch, x -> real(x, spectrum, sizes, Direction.INVERSE)));
  }

  private void real(Operand x, Operand spectrum, Sizes sizes, Direction direction) {
    long count = sizes.countIn(x, sizes.elements());
    long needed = count * 2 * sizes.halved().elements();
    if (spectrum.precision() != x.precision()) {
      throw spectrum.invalid(
          "holds %ss, and x holds %ss", spectrum.precision().typeName(), x.precision().typeName());
    }
    if (spectrum.length() != needed) {
      throw spectrum.invalid(
          "has %s numbers, and must have %s for %s real ones with the sizes %s",
          spectrum.length(), needed, x.length(), sizes);
    }
    if (!x.isInJava()) {
      refuseOverlap(x, spectrum);
    }
    long scratch = Transforms.realScratch(sizes);
    if (direction == Direction.FORWARD) {
      Chunks.run(
          engine,
          x,
          spectrum,
          count,
          scratch,
          (from, to) -> transforms.forwardReal(from, to, sizes));
    } else {
      Chunks.run(
          engine,
          spectrum,
          x,
          count,
          scratch,
          (from, to) -> transforms.inverseReal(from, to, sizes));
    }
  }

  /** The core refuses slices that overlap in one call, even in one of no items. */
  private void refuseOverlap(Operand x, Operand spectrum) {
    engine.plans.with(
        new Pointwise(x.precision()),
        kernels -> kernels.kernel("real_transform").call(Range.of(0), x.array(), spectrum.array()));
  }
}
