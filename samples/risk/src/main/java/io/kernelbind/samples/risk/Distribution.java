package io.kernelbind.samples.risk;

import io.kernelbind.algorithms.Algorithms;

/** What some losses say as a whole. None of it needs a sort of them all. */
record Distribution(Algorithms algorithms, double[] losses) {
  /** The least loss that this share of the scenarios do not exceed: the value at risk. */
  double quantile(double share) {
    return algorithms.quantiles(losses, share)[0];
  }

  /** The mean of that loss and those above it: the expected shortfall. */
  double meanFrom(double share) {
    int below = Math.max(0, (int) Math.ceil(share * losses.length) - 1);
    double[] tail = algorithms.topK(losses, losses.length - below);
    return algorithms.sum(tail) / tail.length;
  }

  /** How many losses lie in each of some equal parts of an interval, which excludes its end. */
  long[] histogram(double low, double high, int parts) {
    return algorithms.histogram(losses, parts, low, high);
  }
}
