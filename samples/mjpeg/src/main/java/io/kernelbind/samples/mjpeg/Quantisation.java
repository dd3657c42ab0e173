package io.kernelbind.samples.mjpeg;

import javax.imageio.plugins.jpeg.JPEGQTable;

/** The step sizes for a quality from 1 to 100, scaled from the tables of ITU-T T.81, Annex K. */
final class Quantisation {
  /** 64 for luma, then 64 for chroma, each row by row. */
  final int[] steps = new int[128];

  /** Their reciprocals, for the kernels. */
  final float[] scales = new float[128];

  Quantisation(int quality) {
    check(quality);
    int percent = quality < 50 ? 5000 / quality : 200 - 2 * quality;
    int[] luma = JPEGQTable.K1Luminance.getTable();
    int[] chroma = JPEGQTable.K2Chrominance.getTable();
    for (int i = 0; i < steps.length; i++) {
      int base = (i < 64 ? luma : chroma)[i % 64];
      steps[i] = Math.max(1, Math.min(255, (base * percent + 50) / 100));
      scales[i] = 1f / steps[i];
    }
  }

  static void check(int quality) {
    if (quality < 1 || quality > 100) {
      throw new IllegalArgumentException("quality " + quality + " is not from 1 to 100");
    }
  }
}
