package io.kernelbind;

import io.kernelbind.internal.Checks;
import io.kernelbind.internal.jni.Protocol;

/**
 * A rectangle of an image or of an array of rows, or a box of a volume. An immutable value.
 *
 * @param x its first column
 * @param y its first row
 * @param z its first plane
 * @param width the number of its columns
 * @param height the number of its rows
 * @param depth the number of its planes
 */
public record Rect(long x, long y, long z, long width, long height, long depth) {
  /** Refuses negative numbers. */
  public Rect {
    Checks.atLeast(0, Math.min(x, Math.min(y, z)), "a rectangle's position");
    Checks.atLeast(0, Math.min(width, Math.min(height, depth)), "a rectangle's size");
  }

  /** From column {@code x} and row {@code y} on. */
  public static Rect of(long x, long y, long width, long height) {
    return of(x, y, 0, width, height, 1);
  }

  /** From column {@code x}, row {@code y} and plane {@code z} on. */
  public static Rect of(long x, long y, long z, long width, long height, long depth) {
    return new Rect(x, y, z, width, height, depth);
  }

  /**
   * Refuses a rectangle that leaves a block of this size, or has another size than {@code bytes}.
   */
  Protocol.Rect encode(long[] within, long stride, long bytes) {
    long[] origin = {x, y, z};
    long[] size = {width, height, depth};
    long needed = stride;
    for (int dimension = 0; dimension < 3; dimension++) {
      if (size[dimension] > within[dimension] - origin[dimension]) {
        throw Checks.invalid(
            "%s does not lie within %sx%sx%s", this, within[0], within[1], within[2]);
      }
      needed *= size[dimension];
    }
    if (needed != bytes) {
      throw Checks.invalid("%s has %s, and is given %s", this, Checks.count(needed, "byte"), bytes);
    }
    return new Protocol.Rect(
        inBytes(origin, stride), inBytes(size, stride), inBytes(within, stride));
  }

  private static long[] inBytes(long[] elements, long stride) {
    return new long[] {elements[0] * stride, elements[1], elements[2]};
  }

  @Override
  public String toString() {
    return z == 0 && depth == 1
        ? "Rect.of(%s, %s, %s, %s)".formatted(x, y, width, height)
        : "Rect.of(%s, %s, %s, %s, %s, %s)".formatted(x, y, z, width, height, depth);
  }
}
