package io.kernelbind.samples.risk;

/**
 * A contract. Its times are in years from today, and lie after that of any market that it meets.
 */
sealed interface Instrument {
  double value(Market market);

  /** What the holder of an option may do. */
  enum Right {
    CALL(1),
    PUT(-1);

    final int sign;

    Right(int sign) {
      this.sign = sign;
    }
  }

  /** Buys one unit at a price that is agreed today. */
  record Forward(Asset asset, double strike, double expiry) implements Instrument {
    @Override
    public double value(Market market) {
      return market.price(asset) - strike * market.discount(expiry);
    }
  }

  /** A European option, valued by the formula of Black and Scholes. */
  record Option(Right right, Asset asset, double strike, double expiry) implements Instrument {
    @Override
    public double value(Market market) {
      double price = market.price(asset);
      double owed = strike * market.discount(expiry);
      double spread = asset.volatility * Math.sqrt(expiry - market.time());
      double d = Math.log(price / owed) / spread + spread / 2;
      int sign = right.sign;
      return sign * (price * Normal.below(sign * d) - owed * Normal.below(sign * (d - spread)));
    }
  }

  /** Pays a coupon at the end of each year, and 100 with the last. */
  record Bond(double coupon, int years) implements Instrument {
    @Override
    public double value(Market market) {
      double value = 100 * market.discount(years);
      for (int year = 1; year <= years; year++) {
        value += coupon * market.discount(year);
      }
      return value;
    }
  }
}
