package io.kernelbind;

import io.kernelbind.internal.Checks;
import io.kernelbind.internal.jni.Protocol;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A rectangle of an image or of an array of rows, or a box of a volume. An immutable value. */
public final class Rect {
  private final long[] origin;
  private final long[] size;

  private Rect(long[] origin, long[] size) {
    for (int dimension = 0; dimension < 3; dimension++) {
      Checks.atLeast(0, origin[dimension], "a rectangle's position");
      Checks.atLeast(0, size[dimension], "a rectangle's size");
    }
    this.origin = origin;
    this.size = size;
  }

  /** From column {@code x} and row {@code y} on. */
  public static Rect of(long x, long y, long width, long height) {
    return of(x, y, 0, width, height, 1);
  }

  /** From column {@code x}, row {@code y} and plane {@code z} on. */
  public static Rect of(long x, long y, long z, long width, long height, long depth) {
    return new Rect(new long[] {x, y, z}, new long[] {width, height, depth});
  }

  /**
   * Refuses a rectangle that leaves a block of this size, or has another size than {@code bytes}.
   */
  Protocol.Rect encode(long[] within, long stride, long bytes) {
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
  public boolean equals(@Nullable Object other) {
    return other instanceof Rect that
        && Arrays.equals(origin, that.origin)
        && Arrays.equals(size, that.size);
  }

  @Override
  public int hashCode() {
    return 31 * Arrays.hashCode(origin) + Arrays.hashCode(size);
  }

  @Override
  public String toString() {
    return origin[2] == 0 && size[2] == 1
        ? "Rect.of(%s, %s, %s, %s)".formatted(origin[0], origin[1], size[0], size[1])
        : "Rect.of(%s, %s, %s, %s, %s, %s)"
            .formatted(origin[0], origin[1], origin[2], size[0], size[1], size[2]);
  }
}
