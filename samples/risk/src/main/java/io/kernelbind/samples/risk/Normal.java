package io.kernelbind.samples.risk;

/** The standard normal distribution. */
final class Normal {
  /** The polynomial of Zelen and Severo, highest power first. */
  private static final double[] TERMS = {
    1.330274429, -1.821255978, 1.781477937, -0.356563782, 0.319381530
  };

  private Normal() {}

  /** The chance of a value below {@code x}, to within 1e-7. */
  static double below(double x) {
    double t = 1 / (1 + 0.2316419 * Math.abs(x));
    double sum = 0;
    for (double term : TERMS) {
      sum = (sum + term) * t;
    }
    double tail = sum * Math.exp(-x * x / 2) / Math.sqrt(2 * Math.PI);
    return x < 0 ? tail : 1 - tail;
  }
}
