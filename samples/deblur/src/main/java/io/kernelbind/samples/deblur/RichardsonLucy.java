package io.kernelbind.samples.deblur;

import io.kernelbind.Parallel;
import io.kernelbind.signal.Fft;

/** Finds the planes that a known blur would turn into those that were seen. They wrap around. */
record RichardsonLucy(Fft fft, Parallel parallel, int height, int width) {
  /** {@code spread} is one plane: what the blur makes of a point of light at its first element. */
  float[] sharpen(float[] seen, float[] spread, int rounds) {
    float[] lens = fft.forwardReal(spread, height, width);
    float[] z = new float[seen.length / spread.length * lens.length];
    float[] guess = seen.clone();
    float[] work = new float[seen.length];
    parallel.batch(
        () -> { // The arrays stay on the device until it ends.
          for (int round = 0; round < rounds; round++) {
            filter(guess, lens, 1, z, work);
            parallel.forEach(work.length, i -> work[i] = seen[i] / Math.max(work[i], 1e-6f));
            filter(work, lens, -1, z, work);
            parallel.forEach(work.length, i -> guess[i] *= Math.max(work[i], 0));
          }
        });
    return guess;
  }

  /** Multiplies the spectra by the lens's, or with a sign of -1 by its conjugate. */
  private void filter(float[] from, float[] lens, float sign, float[] z, float[] to) {
    fft.forwardReal(from, z, height, width);
    parallel.forEach(
        z.length / 2,
        i -> {
          float a = lens[2 * i % lens.length], b = sign * lens[2 * i % lens.length + 1];
          float re = z[2 * i], im = z[2 * i + 1];
          z[2 * i] = re * a - im * b;
          z[2 * i + 1] = re * b + im * a;
        });
    fft.inverseReal(z, to, height, width);
  }
}
