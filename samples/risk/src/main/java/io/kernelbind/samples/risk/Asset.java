package io.kernelbind.samples.risk;

/** What the instruments are written on. */
enum Asset {
  SHARES(100, 0.22, 0.9),
  OIL(80, 0.38, 0.5),
  GOLD(190, 0.15, -0.2);

  /** Today's price. */
  final double spot;

  /** The standard deviation of a year's return. */
  final double volatility;

  /** How closely it follows the economy, from -1 to 1. */
  final double correlation;

  Asset(double spot, double volatility, double correlation) {
    this.spot = spot;
    this.volatility = volatility;
    this.correlation = correlation;
  }
}
