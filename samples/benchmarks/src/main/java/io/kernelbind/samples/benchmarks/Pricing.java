package io.kernelbind.samples.benchmarks;

import java.util.SplittableRandom;

/** Options that expire in a year, in plain Java. */
final class Pricing {
  private static final float STRIKE = 1.5f;
  private static final float RATE = 0.03f;
  private static final float VOLATILITY = 0.25f;
  private static final int MONTHS = 12;

  private Pricing() {}

  /** What a call on the mean of the monthly prices pays on one random path. */
  static double asianPayoff(int path) {
    var random = new SplittableRandom(path);
    double drift = (RATE - VOLATILITY * VOLATILITY / 2.0) / MONTHS;
    double spread = VOLATILITY / Math.sqrt(MONTHS);
    double price = STRIKE;
    double total = 0;
    for (int month = 0; month < MONTHS; month++) {
      price *= Math.exp(drift + spread * random.nextGaussian());
      total += price;
    }
    return Math.max(0, total / MONTHS - STRIKE);
  }

  /** A European call, by the formula of Black and Scholes. */
  static float call(float spot) {
    float owed = STRIKE * (float) Math.exp(-RATE);
    float d = (float) Math.log(spot / owed) / VOLATILITY + VOLATILITY / 2;
    return spot * normal(d) - owed * normal(d - VOLATILITY);
  }

  /** The normal distribution, by the polynomial of Zelen and Severo. */
  private static float normal(float x) {
    float t = 1 / (1 + 0.2316419f * Math.abs(x));
    float higher = 1.7814779f + t * (-1.8212559f + t * 1.3302745f);
    float sum = t * (0.31938154f + t * (-0.35656378f + t * higher));
    float tail = 0.3989423f * (float) Math.exp(-x * x / 2) * sum;
    return x < 0 ? tail : 1 - tail;
  }
}
