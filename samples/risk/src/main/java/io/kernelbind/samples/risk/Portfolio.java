package io.kernelbind.samples.risk;

import io.kernelbind.samples.risk.Instrument.Bond;
import io.kernelbind.samples.risk.Instrument.Forward;
import io.kernelbind.samples.risk.Instrument.Option;
import io.kernelbind.samples.risk.Instrument.Right;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/** A book of trades. Immutable. */
final class Portfolio {
  /** The quantity of what has been sold is negative. */
  record Trade(Instrument instrument, double quantity) {}

  private static final List<Asset> ASSETS = List.of(Asset.values());

  private final Trade[] trades;
  private final double valueToday;

  Portfolio(Trade... trades) {
    this.trades = trades.clone();
    this.valueToday = value(Market.TODAY);
  }

  /** A made-up book that has sold more options than it has bought. None expires within a year. */
  static Portfolio random(int size, SplittableRandom random) {
    var trades = new Trade[size];
    Arrays.setAll(trades, index -> randomTrade(random));
    return new Portfolio(trades);
  }

  private static Trade randomTrade(SplittableRandom random) {
    Asset asset = ASSETS.get(random.nextInt(ASSETS.size()));
    double strike = asset.spot * random.nextDouble(0.8, 1.2);
    double expiry = random.nextDouble(1, 2);
    double quantity = random.nextInt(1_000, 20_000);
    return switch (random.nextInt(6)) {
      case 0 -> new Trade(new Forward(asset, strike, expiry), quantity);
      case 1 -> new Trade(new Bond(random.nextInt(1, 6), random.nextInt(1, 11)), quantity);
      case 2 -> new Trade(new Option(Right.PUT, asset, strike, expiry), quantity);
      case 3 -> new Trade(new Option(Right.CALL, asset, strike, expiry), -2 * quantity);
      default -> new Trade(new Option(Right.PUT, asset, strike, expiry), -2 * quantity);
    };
  }

  double value(Market market) {
    double value = 0;
    for (Trade trade : trades) {
      value += trade.quantity() * trade.instrument().value(market);
    }
    return value;
  }

  /** What it loses in one scenario of so many years. A gain is negative. */
  double loss(double years, SplittableRandom random) {
    return valueToday - value(Market.TODAY.after(years, random));
  }
}
