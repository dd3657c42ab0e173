package io.kernelbind.signal;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The weights of a {@link Convolution}, in one to three dimensions. It is an immutable value, which
 * serves for floats and doubles on any device. Along an axis of {@code k} weights, the centre is at
 * the index {@code k / 2}.
 */
public final class Weights {
  /** A Gaussian ends this many standard deviations from its centre. */
  private static final int REACH = 4;

  private static final double LARGEST_SIGMA = 1 << 24;

  /** Reading and writing an element takes about as long as this many weights. */
  private static final int COST_OF_A_PASS = 16;

  final Sizes sizes;

  /** All of them, unless they were given as factors. */
  private final @Nullable Taps whole;

  /** One for each axis of a volume. */
  private final List<Taps> factors;

  private final double misfit;

  private Weights(Sizes sizes, @Nullable Taps whole, List<Taps> factors) {
    this.sizes = sizes;
    this.whole = whole;
    this.factors = factors;
    this.misfit = whole == null ? 0 : whole.misfit(factors);
  }

  /** A copy of these values. The last size varies fastest, and none is needed for one dimension. */
  public static Weights of(double[] values, int... sizes) {
    String label = "Weights.of: values";
    Sizes checked = Sizes.of(label, sizes, given(label, values).length);
    if (checked.elements() != values.length) {
      throw new IllegalArgumentException(
          "%s has %s numbers, and the sizes %s need %s"
              .formatted(label, values.length, checked, checked.elements()));
    }
    var whole = new Taps(checked.asVolume(), values.clone());
    return new Weights(checked, whole, whole.factors());
  }

  /** As {@link #of(double[], int...)}. */
  public static Weights of(float[] values, int... sizes) {
    int length = given("Weights.of: values", values).length;
    return of(IntStream.range(0, length).mapToDouble(i -> values[i]).toArray(), sizes);
  }

  /** The product of weights along each of one to three axes. */
  public static Weights separable(double[]... axes) {
    String label = "Weights.separable: axes";
    int[] lengths =
        Arrays.stream(oneToThree(label, axes, given(label, axes).length))
            .mapToInt(axis -> given(label, axis).length)
            .toArray();
    Sizes sizes = Sizes.of(label, lengths, 0);
    List<Taps> factors = new ArrayList<>();
    for (int axis = 0; axis < Sizes.MOST_AXES; axis++) {
      int own = axis - (Sizes.MOST_AXES - axes.length);
      factors.add(own < 0 ? Taps.IDENTITY : Taps.along(axis, axes[own].clone()));
    }
    return new Weights(sizes, null, factors);
  }

  /**
   * A Gaussian with a standard deviation for each of one to three axes, in elements. It ends at
   * four of those and adds up to 1, as in {@code scipy.ndimage}. An axis with 0 is left alone.
   */
  public static Weights gaussian(double... sigmas) {
    return gaussian("Weights.gaussian: sigmas", sigmas);
  }

  static Weights gaussian(String label, double[] sigmas) {
    return separable(
        Arrays.stream(oneToThree(label, sigmas, given(label, sigmas).length))
            .mapToObj(sigma -> bell(label, sigma))
            .toArray(double[][]::new));
  }

  private static double[] bell(String label, double sigma) {
    if (!(sigma >= 0 && sigma <= LARGEST_SIGMA)) {
      throw new IllegalArgumentException(
          "%s must be from 0 to %s, and is %s".formatted(label, (long) LARGEST_SIGMA, sigma));
    }
    int radius = (int) (REACH * sigma + 0.5);
    double[] bell = new double[2 * radius + 1];
    Arrays.setAll(bell, i -> i == radius ? 1 : Math.exp(-0.5 * Math.pow((i - radius) / sigma, 2)));
    double total = Arrays.stream(bell).sum();
    Arrays.setAll(bell, i -> bell[i] / total);
    return bell;
  }

  /**
   * The correlations that apply these weights, one after another. They go axis by axis where that
   * is less work, and differs from the whole by no more than rounding does.
   */
  List<Taps> steps(Precision precision) {
    List<Taps> byAxis = factors.stream().filter(factor -> !factor.isIdentity()).toList();
    long cost =
        byAxis.stream().mapToLong(step -> COST_OF_A_PASS + (long) step.values().length).sum();
    if (whole != null
        && !(misfit <= 2 * precision.epsilon
            && cost < COST_OF_A_PASS + (long) whole.values().length)) {
      return List.of(whole);
    }
    return byAxis.isEmpty() ? List.of(Taps.IDENTITY) : byAxis;
  }

  private static <T> T given(String label, @Nullable T value) {
    if (value == null) {
      throw new IllegalArgumentException(label + " is null, or holds a null");
    }
    return value;
  }

  private static <T> T oneToThree(String label, T axes, int count) {
    if (count < 1 || count > Sizes.MOST_AXES) {
      throw new IllegalArgumentException(label + " must be one to three, and are " + count);
    }
    return axes;
  }

  @Override
  public String toString() {
    return "Weights of " + sizes;
  }
}
