package io.kernelbind.samples.laplacian;

import java.awt.Color;
import java.awt.image.BufferedImage;

/** Draws hazy hills: faint texture between sharp edges, which is what the filters are about. */
final class Landscape {
  private static final int RIDGES = 4;
  private static final float[] HAZE = {0.80f, 0.80f, 0.82f};
  private static final float[] ROCK = {0.22f, 0.30f, 0.20f};
  private static final float[] SKY = {0.48f, 0.62f, 0.82f};

  private Landscape() {}

  static BufferedImage draw(int width, int height) {
    Photo.checkSize(width, height);
    var image = new BufferedImage(width, height, BufferedImage.TYPE_3BYTE_BGR);
    for (int y = 0; y < height; y++) {
      for (int x = 0; x < width; x++) {
        image.setRGB(x, y, colourAt((double) x / height, (double) y / height).getRGB());
      }
    }
    return image;
  }

  private static Color colourAt(double x, double y) {
    for (int ridge = RIDGES; ridge > 0; ridge--) {
      double crest = 0.25 + 0.14 * ridge + 0.16 * fractal(2.2 * x, 7.3 * ridge, 0.5);
      if (y > crest) {
        double texture = 0.045 * fractal(14 * x + 9 * y + ridge, 20 * y, 0.8);
        return hazy(ROCK, 0.72 - 0.17 * ridge + 0.5 * (y - crest), texture);
      }
    }
    return hazy(SKY, 1.8 * y + 0.3 * fractal(3 * x, 11 * y, 0.6), 0);
  }

  private static Color hazy(float[] colour, double haze, double light) {
    float[] rgb = new float[3];
    for (int i = 0; i < 3; i++) {
      rgb[i] = (float) Math.max(0, Math.min(1, colour[i] + haze * (HAZE[i] - colour[i]) + light));
    }
    return new Color(rgb[0], rgb[1], rgb[2]);
  }

  private static double fractal(double x, double y, double roughness) {
    double sum = 0;
    double weight = 1;
    for (int scale = 1; scale <= 32; scale *= 2) {
      sum += weight * noise(scale * (x + 1.7), scale * (y + 0.3));
      weight *= roughness;
    }
    return sum;
  }

  /** Smooth noise from -0.5 to 0.5, for positive coordinates. */
  private static double noise(double x, double y) {
    int i = (int) x;
    int j = (int) y;
    double upper = ease(hash(i, j), hash(i + 1, j), x - i);
    double lower = ease(hash(i, j + 1), hash(i + 1, j + 1), x - i);
    return ease(upper, lower, y - j);
  }

  private static double ease(double from, double to, double t) {
    return from + (to - from) * t * t * (3 - 2 * t);
  }

  private static double hash(int i, int j) {
    long bits = (((long) i << 20) + j) * 0x9E3779B97F4A7C15L;
    return ((bits ^ (bits >>> 29)) * 0x9E3779B97F4A7C15L) / 0x1p64;
  }
}
