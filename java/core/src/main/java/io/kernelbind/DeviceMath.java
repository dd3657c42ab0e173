package io.kernelbind;

/**
 * Functions that OpenCL has and {@link Math} lacks. A kernel runs the device's own, and {@code
 * (float) DeviceMath.rsqrt(f)} needs no {@code double} there. They work on the JVM too.
 */
public final class DeviceMath {
  private DeviceMath() {}

  /** One over the square root. */
  public static double rsqrt(double x) {
    return 1 / Math.sqrt(x);
  }

  /** Two to the power of x. */
  public static double exp2(double x) {
    return Math.pow(2, x);
  }

  /** Ten to the power of x. */
  public static double exp10(double x) {
    return Math.pow(10, x);
  }

  /** The logarithm to the base two, which is exact for its powers. */
  public static double log2(double x) {
    double rough = Math.log(x) / Math.log(2);
    return Math.pow(2, Math.rint(rough)) == x ? Math.rint(rough) : rough;
  }

  /** The sine of pi times x. */
  public static double sinpi(double x) {
    double rest = Math.IEEEremainder(x, 2);
    return Math.sin(Math.PI * (Math.abs(rest) > 0.5 ? Math.signum(rest) - rest : rest));
  }

  /** The cosine of pi times x. */
  public static double cospi(double x) {
    return sinpi(0.5 - Math.abs(Math.IEEEremainder(x, 2)));
  }

  /** The tangent of pi times x. */
  public static double tanpi(double x) {
    return sinpi(x) / cospi(x);
  }

  /** The arc sine over pi. */
  public static double asinpi(double x) {
    return Math.asin(x) / Math.PI;
  }

  /** The arc cosine over pi. */
  public static double acospi(double x) {
    return Math.acos(x) / Math.PI;
  }

  /** The arc tangent over pi. */
  public static double atanpi(double x) {
    return Math.atan(x) / Math.PI;
  }

  /** The angle of the point (x, y) over pi. */
  public static double atan2pi(double y, double x) {
    return Math.atan2(y, x) / Math.PI;
  }
}
