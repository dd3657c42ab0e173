package io.kernelbind.samples.laplacian;

import io.kernelbind.Range;
import io.kernelbind.samples.laplacian.FilterKernels.Window;

/** A view of a Java array of 16-bit RGB pixels. A crop shares the array of its parent. */
final class Photo {
  private static final int MOST_PIXELS = 1 << 28;

  private final short[] samples;
  private final Window window;

  private Photo(short[] samples, Window window) {
    this.samples = samples;
    this.window = window;
  }

  static Photo black(int width, int height) {
    checkSize(width, height);
    return new Photo(new short[3 * width * height], new Window(0, 0, width, height, width));
  }

  static void checkSize(int width, int height) {
    if ((long) width * height > MOST_PIXELS) {
      throw new IllegalArgumentException(
          "an image of " + width + "x" + height + " has more than " + MOST_PIXELS + " pixels");
    }
  }

  Photo crop(int left, int top, int width, int height) {
    if (left < 0
        || top < 0
        || width < 1
        || height < 1
        || width > width() - left
        || height > height() - top) {
      throw new IllegalArgumentException(
          "a crop of %sx%s at %s,%s does not fit an image of %sx%s"
              .formatted(width, height, left, top, width(), height()));
    }
    return new Photo(
        samples,
        new Window(window.left() + left, window.top() + top, width, height, window.stride()));
  }

  /** Returns the same view of a copy of the array. */
  Photo copy() {
    return new Photo(samples.clone(), window);
  }

  /** Whether the two share some pixels but not all, so that one's input is another's output. */
  boolean partlyOverlaps(Photo other) {
    Window a = window;
    Window b = other.window;
    return samples == other.samples
        && !a.equals(b)
        && a.left() < b.left() + b.width()
        && b.left() < a.left() + a.width()
        && a.top() < b.top() + b.height()
        && b.top() < a.top() + a.height();
  }

  int get(int x, int y, int channel) {
    return Short.toUnsignedInt(samples[index(x, y, channel)]);
  }

  void set(int x, int y, int channel, int value) {
    samples[index(x, y, channel)] = (short) value;
  }

  short[] samples() {
    return samples;
  }

  Window window() {
    return window;
  }

  int width() {
    return window.width();
  }

  int height() {
    return window.height();
  }

  long pixels() {
    return (long) width() * height();
  }

  Range range() {
    return FilterKernels.over(width(), height());
  }

  private int index(int x, int y, int channel) {
    return 3 * ((window.top() + y) * window.stride() + window.left() + x) + channel;
  }
}
