package io.kernelbind.signal;

import java.util.ArrayList;
import java.util.List;

/** Ways to write a length as a product. */
final class Factors {
  /** The largest prime that has a butterfly. */
  static final int LARGEST_PRIME = 31;

  private Factors() {}

  /** Whether all its prime factors have butterflies. */
  static boolean isSmooth(long n) {
    long rest = n;
    for (int factor = 2; factor <= LARGEST_PRIME; factor++) {
      while (rest % factor == 0) {
        rest /= factor;
      }
    }
    return rest == 1;
  }

  /**
   * An even length of at least {@code n} that is quick to transform. There are only four between
   * one power of two and the next, so that similar sizes share a plan.
   */
  static long roundUp(long n) {
    long step = Math.max(2, Long.highestOneBit(n) / 4);
    return ceilDiv(n, step) * step;
  }

  /**
   * The fewest factors of a smooth number, as equal as can be and with the largest first. Only a
   * prime may exceed {@code limit}.
   */
  static List<Integer> split(long n, int limit) {
    List<Integer> factors = new ArrayList<>();
    long rest = n;
    for (int prime = LARGEST_PRIME; prime > limit; prime--) {
      while (smallest(prime) == prime && rest % prime == 0) {
        factors.add(prime);
        rest /= prime;
      }
    }
    int count = n == 1 ? 1 : 0;
    while (!split(rest, count, limit, factors)) {
      count++;
    }
    return List.copyOf(factors);
  }

  private static boolean split(long n, int count, int limit, List<Integer> factors) {
    if (count == 0) {
      return n == 1;
    }
    for (int factor = (int) Math.pow((double) n, 1.0 / count); factor <= limit; factor++) {
      if (n % factor == 0) {
        factors.add(factor);
        if (split(n / factor, count - 1, factor, factors)) {
          return true;
        }
        factors.remove(factors.size() - 1);
      }
    }
    return false;
  }

  /** The smallest prime factor of a number above 1. */
  static int smallest(int n) {
    int factor = 2;
    while (n % factor != 0) {
      factor++;
    }
    return factor;
  }

  static long ceilDiv(long a, long b) {
    return (a + b - 1) / b;
  }
}
