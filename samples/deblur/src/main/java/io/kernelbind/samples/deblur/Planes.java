package io.kernelbind.samples.deblur;

import java.awt.image.BufferedImage;

/** A picture as three planes of linear light, with a margin to its right and below it. */
record Planes(float[] light, int height, int width) {
  private static final double GAMMA = 2.2;

  /** The margin fades from one edge's mirror image to the other's, so it wraps with no seam. */
  static Planes of(BufferedImage picture, int height, int width) {
    int rows = picture.getHeight();
    int columns = picture.getWidth();
    float[] light = new float[3 * height * width];
    for (int plane = 0; plane < 3; plane++) {
      int start = plane * height * width;
      for (int y = 0; y < rows; y++) {
        for (int x = 0; x < columns; x++) {
          int level = (picture.getRGB(x, y) >> (8 * plane)) & 255;
          light[start + y * width + x] = (float) Math.pow(level / 255.0, GAMMA);
        }
        fade(light, start + y * width, 1, columns, width);
      }
      for (int x = 0; x < width; x++) {
        fade(light, start + x, width, rows, height);
      }
    }
    return new Planes(light, height, width);
  }

  private static void fade(float[] light, int start, int stride, int known, int length) {
    for (int i = known; i < length; i++) {
      float end = light[start + stride * Math.max(0, 2 * known - 1 - i)];
      float beginning = light[start + stride * Math.min(known - 1, length - 1 - i)];
      double share = (1 - Math.cos(Math.PI * (i - known + 0.5) / (length - known))) / 2;
      light[start + stride * i] = (float) (end + share * (beginning - end));
    }
  }

  /** The first so many rows and columns. */
  BufferedImage toPicture(int rows, int columns) {
    var picture = new BufferedImage(columns, rows, BufferedImage.TYPE_INT_RGB);
    for (int y = 0; y < rows; y++) {
      for (int x = 0; x < columns; x++) {
        int pixel = 0;
        for (int plane = 0; plane < 3; plane++) {
          double value = Math.max(0, Math.min(1, light[(plane * height + y) * width + x]));
          pixel |= (int) Math.round(255 * Math.pow(value, 1 / GAMMA)) << (8 * plane);
        }
        picture.setRGB(x, y, pixel);
      }
    }
    return picture;
  }
}
