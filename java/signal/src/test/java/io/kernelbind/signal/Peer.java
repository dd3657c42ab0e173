package io.kernelbind.signal;

import java.util.Arrays;
import java.util.function.Consumer;
import org.jtransforms.fft.DoubleFFT_1D;
import org.jtransforms.fft.DoubleFFT_2D;
import org.jtransforms.fft.DoubleFFT_3D;
import org.jtransforms.fft.FloatFFT_1D;
import org.jtransforms.fft.FloatFFT_2D;
import org.jtransforms.fft.FloatFFT_3D;

/** What JTransforms gives. */
final class Peer {
  private Peer() {}

  /** The forward transforms of a batch, worked out in that precision. */
  static double[] forward(Precision precision, double[] z, int... sizes) {
    // It takes no axis of one element.
    int[] n = Arrays.stream(sizes).filter(size -> size > 1).toArray();
    Consumer<Object> transform = precision == Precision.FLOAT ? floats(n) : doubles(n);
    int each = 2 * Numbers.product(n);
    double[] result = new double[z.length];
    for (int from = 0; from < z.length; from += each) {
      Object part = precision.array(Arrays.copyOfRange(z, from, from + each));
      transform.accept(part);
      System.arraycopy(Numbers.widen(part), 0, result, from, each);
    }
    return result;
  }

  private static Consumer<Object> floats(int[] n) {
    Consumer<float[]> transform =
        switch (n.length) {
          case 0 -> z -> {};
          case 1 -> new FloatFFT_1D(n[0])::complexForward;
          case 2 -> new FloatFFT_2D(n[0], n[1])::complexForward;
          default -> new FloatFFT_3D(n[0], n[1], n[2])::complexForward;
        };
    return z -> transform.accept((float[]) z);
  }

  private static Consumer<Object> doubles(int[] n) {
    Consumer<double[]> transform =
        switch (n.length) {
          case 0 -> z -> {};
          case 1 -> new DoubleFFT_1D(n[0])::complexForward;
          case 2 -> new DoubleFFT_2D(n[0], n[1])::complexForward;
          default -> new DoubleFFT_3D(n[0], n[1], n[2])::complexForward;
        };
    return z -> transform.accept((double[]) z);
  }
}
