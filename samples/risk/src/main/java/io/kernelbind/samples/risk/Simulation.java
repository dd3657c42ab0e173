package io.kernelbind.samples.risk;

import io.kernelbind.Parallel;
import java.util.SplittableRandom;

/** The scenarios of a portfolio over so many years. Each follows from the seed and its number. */
record Simulation(Portfolio portfolio, double years, long seed) {
  /** The scenarios of one call: enough to fill a GPU, and few enough to show progress on a CPU. */
  static final int ROUND = 1 << 16;

  /** The loss in each scenario, wherever {@code parallel} runs. */
  double[] losses(Parallel parallel, int scenarios, Runnable afterRound) {
    double[] losses = new double[scenarios];
    for (int done = 0; done < scenarios; done += ROUND) {
      long first = seed + done;
      double[] part = new double[Math.min(ROUND, scenarios - done)];
      parallel.forEach(
          part.length, i -> part[i] = portfolio.loss(years, new SplittableRandom(first + i)));
      System.arraycopy(part, 0, losses, done, part.length);
      afterRound.run();
    }
    return losses;
  }
}
