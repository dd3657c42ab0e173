package io.kernelbind.samples.risk;

import java.util.Arrays;

/** What some losses say as a whole. Immutable. */
final class Distribution {
  private final double[] sorted;

  Distribution(double[] losses) {
    sorted = losses.clone();
    Arrays.sort(sorted);
  }

  /** The least loss that this share of the scenarios do not exceed: the value at risk. */
  double quantile(double share) {
    return sorted[rank(share)];
  }

  /** The mean of that loss and those above it: the expected shortfall. */
  double meanFrom(double share) {
    return Arrays.stream(sorted, rank(share), sorted.length).average().orElseThrow();
  }

  /** How many losses lie in each of some equal parts of an interval. */
  int[] histogram(double low, double high, int parts) {
    int[] counts = new int[parts];
    for (double loss : sorted) {
      if (loss >= low && loss <= high) {
        counts[Math.min(parts - 1, (int) ((loss - low) / (high - low) * parts))]++;
      }
    }
    return counts;
  }

  private int rank(double share) {
    return Math.max(0, (int) Math.ceil(share * sorted.length) - 1);
  }
}
