package io.kernelbind.tuner;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;

/**
 * Picks the next choice to try, by Bayesian optimisation: a Gaussian process predicts each choice's
 * rank from those of similar ones, and the next is the one that may well be best.
 */
final class Search {
  private static final int AT_RANDOM = 10;
  private static final int MOST_IN_MODEL = 160;
  private static final int MOST_WEIGHED = 2000;
  private static final double NOISE = 0.03;

  /** How many deviations of doubt count in a choice's favour. */
  private static final double DARING = 1.5;

  private final List<Choice> untried;
  private final Random random;

  Search(List<Choice> choices, Random random) {
    this.untried = new ArrayList<>(choices);
    this.random = random;
  }

  /** They come in their order until one runs, since that one may be the reference. */
  Choice next(List<Tuning.Trial> tried) {
    return untried.remove(
        tried.stream().allMatch(trial -> trial.failure().isPresent())
            ? 0
            : tried.size() < AT_RANDOM ? random.nextInt(untried.size()) : mostPromising(tried));
  }

  private int mostPromising(List<Tuning.Trial> tried) {
    List<Tuning.Trial> known =
        tried.stream()
            .sorted(Comparator.comparingDouble(trial -> trial.nanos))
            .limit(MOST_IN_MODEL)
            .toList();
    int n = known.size();
    // Ranks are not thrown by failures or by very slow choices. They are spread widest at the
    // front, and scaled to a mean of 0 and a deviation of 1.
    double[] scores = new double[n];
    for (int i = 0; i < n; i++) {
      double rank = known.get(i).failure().isPresent() ? 1 : (i + 0.5) / n;
      scores[i] = 4.2 * (Math.sqrt(rank) - 2 / 3.0);
    }
    // The Cholesky factor of the covariances, row by row.
    double[][] factor = new double[n][];
    for (int i = 0; i < n; i++) {
      double[] row = solve(factor, covariances(known.get(i).choice(), known.subList(0, i)));
      factor[i] = Arrays.copyOf(row, i + 1);
      factor[i][i] = Math.sqrt(1 + NOISE - dot(row, row, i));
    }
    double[] weights = solve(factor, scores);

    int best = 0;
    double least = Double.POSITIVE_INFINITY;
    for (int i = 0; i < untried.size(); i++) {
      Choice choice = untried.get(i);
      // Of a large space, a sample is weighed, and the leader's neighbours.
      if (random.nextInt(untried.size()) < MOST_WEIGHED
          || distance(choice, known.get(0).choice()) <= 2) {
        double[] row = solve(factor, covariances(choice, known));
        double hope = dot(row, weights, n) - DARING * Math.sqrt(Math.max(0, 1 - dot(row, row, n)));
        if (hope < least) {
          least = hope;
          best = i;
        }
      }
    }
    return best;
  }

  private static double[] covariances(Choice choice, List<Tuning.Trial> others) {
    double fading = 1.2 / (choice.places.length + 1);
    return others.stream()
        .mapToDouble(other -> Math.exp(-fading * distance(choice, other.choice())))
        .toArray();
  }

  /** Values that stand side by side in their list are taken to be more alike. */
  private static int distance(Choice a, Choice b) {
    int distance = 0;
    for (int i = 0; i < a.places.length; i++) {
      distance += Math.abs(a.places[i] - b.places[i]);
    }
    return distance;
  }

  /** Solves with as many rows of a lower triangle as {@code right} has elements. */
  private static double[] solve(double[][] lower, double[] right) {
    double[] x = new double[right.length];
    for (int i = 0; i < x.length; i++) {
      x[i] = (right[i] - dot(lower[i], x, i)) / lower[i][i];
    }
    return x;
  }

  private static double dot(double[] a, double[] b, int length) {
    double sum = 0;
    for (int i = 0; i < length; i++) {
      sum += a[i] * b[i];
    }
    return sum;
  }
}
