package io.kernelbind.samples.risk;

import java.util.SplittableRandom;

/**
 * The prices at one time.
 *
 * @param time in years from today
 * @param rate of interest for a year, compounded continuously
 */
record Market(double time, double rate, double shares, double oil, double gold) {
  static final Market TODAY =
      new Market(0, 0.03, Asset.SHARES.spot, Asset.OIL.spot, Asset.GOLD.spot);

  private static final double RATE_VOLATILITY = 0.01;

  double price(Asset asset) {
    return switch (asset) {
      case SHARES -> shares;
      case OIL -> oil;
      case GOLD -> gold;
    };
  }

  /** What one unit, paid at a time in years from today, is worth in this market. */
  double discount(double due) {
    return Math.exp(-rate * (due - time));
  }

  /** One way in which it may have moved after so many years. */
  Market after(double years, SplittableRandom random) {
    double economy = random.nextGaussian();
    return new Market(
        time + years,
        rate + RATE_VOLATILITY * Math.sqrt(years) * random.nextGaussian(),
        move(Asset.SHARES, years, economy, random),
        move(Asset.OIL, years, economy, random),
        move(Asset.GOLD, years, economy, random));
  }

  private double move(Asset asset, double years, double economy, SplittableRandom random) {
    double own = Math.sqrt(1 - asset.correlation * asset.correlation) * random.nextGaussian();
    double spread = asset.volatility * Math.sqrt(years);
    double shock = spread * (asset.correlation * economy + own);
    return price(asset) * Math.exp(rate * years - spread * spread / 2 + shock);
  }
}
