package io.kernelbind.signal;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A volume of weights. Nothing writes its array. */
record Taps(Sizes sizes, double[] values) {
  static final Taps IDENTITY = along(0, new double[] {1});

  /** Weights along one of the three axes. */
  static Taps along(int axis, double[] values) {
    return new Taps(Sizes.of("", new int[] {1, 1, 1}, 0).with(axis, values.length), values);
  }

  /** The same, reversed along every axis. */
  Taps flipped() {
    double[] reversed = new double[values.length];
    for (int i = 0; i < values.length; i++) {
      reversed[i] = values[values.length - 1 - i];
    }
    return new Taps(sizes, reversed);
  }

  /**
   * Weights along each axis whose product is these, if any are: the lines through the largest. All
   * but the last add up to 1 at most, so that only a result that is too large can overflow.
   */
  List<Taps> factors() {
    int pivot = 0;
    for (int i = 0; i < values.length; i++) {
      pivot = Math.abs(values[i]) > Math.abs(values[pivot]) ? i : pivot;
    }
    List<Taps> factors = new ArrayList<>();
    int shifted = 0;
    for (int axis = 0; axis < Sizes.MOST_AXES; axis++) {
      int stride = (int) sizes.stride(axis);
      double[] line = new double[sizes.length(axis)];
      int first = pivot - pivot / stride % line.length * stride;
      for (int i = 0; i < line.length; i++) {
        line[i] = values[first + i * stride] / (axis == Sizes.MOST_AXES - 1 ? 1 : values[pivot]);
      }
      // A power of two changes no digit.
      int shift =
          axis == Sizes.MOST_AXES - 1
              ? shifted
              : -1 - Math.getExponent(Math.nextDown(Arrays.stream(line).map(Math::abs).sum()));
      shifted -= shift;
      factors.add(along(axis, Arrays.stream(line).map(it -> Math.scalb(it, shift)).toArray()));
    }
    return factors;
  }

  /**
   * How far the product of factors is from these weights, as a share of them. It may be NaN. A
   * faint weight may meet a large number, so none may be off by more than 16 times that share.
   */
  double misfit(List<Taps> factors) {
    double difference = 0;
    double total = 0;
    double worst = 0;
    int i = 0;
    for (double z : factors.get(0).values) {
      for (double y : factors.get(1).values) {
        for (double x : factors.get(2).values) {
          double off = Math.abs(values[i] - z * y * x);
          difference += off;
          worst = off == 0 ? worst : Math.max(worst, off / Math.abs(values[i]));
          total += Math.abs(values[i++]);
        }
      }
    }
    return Math.max(difference / total, worst / 16);
  }

  boolean isIdentity() {
    return values.length == 1 && values[0] == 1;
  }
}
