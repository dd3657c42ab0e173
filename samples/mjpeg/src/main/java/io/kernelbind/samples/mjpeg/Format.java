package io.kernelbind.samples.mjpeg;

import io.kernelbind.Range;
import java.io.Serializable;

/**
 * What all frames of a clip have in common.
 *
 * @param limited whether luma runs from 16 to 235, as in most video, and not from 0 to 255
 * @param rate frames per second
 * @param aspect a pixel's width to its height
 */
public record Format(
    int width, int height, Layout layout, boolean limited, Ratio rate, Ratio aspect)
    implements Serializable {
  private static final int LONGEST_SIDE = 65_500;
  private static final long MOST_PIXELS = 1 << 27;

  /** How the bytes of a frame are arranged. */
  public enum Layout {
    YUV420,
    YUV422,
    YUV444,
    GREY,
    BGR
  }

  /** A positive fraction. */
  public record Ratio(int over, int under) implements Serializable {
    static final Ratio ONE = new Ratio(1, 1);
  }

  /** Refuses a size that a JPEG cannot have. */
  public Format {
    checkSize(width, height);
  }

  static void checkSize(int width, int height) {
    if (Math.min(width, height) < 1
        || Math.max(width, height) > LONGEST_SIDE
        || (long) width * height > MOST_PIXELS) {
      throw new IllegalArgumentException(
          "a frame of %dx%d is not possible: each side takes 1 to %d pixels, and the whole %d"
              .formatted(width, height, LONGEST_SIDE, MOST_PIXELS));
    }
  }

  static Format ofImages(int width, int height, int fps) {
    return new Format(width, height, Layout.BGR, false, new Ratio(fps, 1), Ratio.ONE);
  }

  /** Returns the size of one frame's pixels. */
  public int frameBytes() {
    return layout == Layout.BGR
        ? 3 * width * height
        : width * height + 2 * chromaWidth() * chromaHeight();
  }

  int chromaWidth() {
    return switch (layout) {
      case YUV420, YUV422 -> (width + 1) / 2;
      case YUV444, BGR -> width;
      case GREY -> 0;
    };
  }

  int chromaHeight() {
    return layout == Layout.YUV420 ? (height + 1) / 2 : height;
  }

  /** Returns the number of 8x8 blocks in a coded frame: six for every 16x16 pixels. */
  int blocks() {
    return 6 * ((width + 15) / 16) * ((height + 15) / 16);
  }

  /** Returns a work item for each block. */
  Range range() {
    return Range.of(blocks() / 6, 6).local(32, 1).roundedUp();
  }
}
