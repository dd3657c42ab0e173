package io.kernelbind.signal;

import java.util.List;
import java.util.Random;
import java.util.function.ToDoubleFunction;

/**
 * The root mean square errors of forward transforms of random numbers, over that of the results, in
 * units of the precision's epsilon.
 */
record Accuracy(double ours, double peers) {
  /** Short transforms come in a batch of about this many elements, to even out chance. */
  private static final int BATCH = 2000;

  static Accuracy of(Fft fft, Precision precision, int... sizes) {
    int elements = Numbers.product(sizes);
    var random = new Random(elements);
    double[] z = Numbers.random(random, precision, 2 * elements * (BATCH / elements + 1));
    Object ours = Numbers.in(precision, z);
    Calls.forward(fft, ours, sizes);
    double[] found = Numbers.widen(ours);
    double[] peers = Peer.forward(precision, z, sizes);
    if (precision == Precision.FLOAT && elements > BATCH) {
      double[] expected = Peer.forward(Precision.DOUBLE, z, sizes);
      return new Accuracy(
          Numbers.error(found, expected) / precision.epsilon,
          Numbers.error(peers, expected) / precision.epsilon);
    }
    var exact = new Exact(sizes);
    int samples = Math.max(48, Math.min(1000, 4_000_000 / elements));
    List<Exact.Bin> bins =
        random.ints(samples, 0, z.length / 2).mapToObj(index -> exact.bin(z, index)).toList();
    double total = bins.stream().mapToDouble(Exact.Bin::squared).sum();
    ToDoubleFunction<double[]> error =
        values ->
            Math.sqrt(bins.stream().mapToDouble(bin -> bin.squaredError(values)).sum() / total)
                / precision.epsilon;
    return new Accuracy(error.applyAsDouble(found), error.applyAsDouble(peers));
  }
}
