package io.kernelbind.signal;

import java.util.Arrays;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The lengths of one to three axes, of which the last varies fastest. Immutable. */
final class Sizes {
  static final int MOST_AXES = 3;

  /** Far more than any memory holds, and small enough that counts of bytes cannot overflow. */
  private static final double MOST_ELEMENTS = 0x1p52;

  private final int[] lengths;

  private Sizes(int[] lengths) {
    this.lengths = lengths;
  }

  /**
   * Checks the sizes that came with an array.
   *
   * @param whole the length of the one axis, if none is given
   */
  static Sizes of(String label, int @Nullable [] given, long whole) {
    if (given == null) {
      throw new IllegalArgumentException(label + " has null for its sizes");
    }
    if (given.length == 0 && whole > Integer.MAX_VALUE) {
      throw new IllegalArgumentException(
          "%s has %s elements, which is more than one axis can have; give sizes"
              .formatted(label, whole));
    }
    // An empty array is a batch of none.
    var sizes = new Sizes(given.length == 0 ? new int[] {(int) Math.max(1, whole)} : given.clone());
    double elements = Arrays.stream(sizes.lengths).asDoubleStream().reduce(1, (a, b) -> a * b);
    if (sizes.rank() > MOST_AXES
        || Arrays.stream(sizes.lengths).anyMatch(length -> length < 1)
        || elements > MOST_ELEMENTS) {
      throw new IllegalArgumentException(
          "%s has the sizes %s; give at most three, each at least 1, that an array can have"
              .formatted(label, sizes));
    }
    return sizes;
  }

  /** The number of runs of {@code each} numbers that make up the array. */
  long countIn(Operand array, long each) {
    if (array.length() % each != 0) {
      throw array.invalid(
          "has %s numbers, and the sizes %s need %s or a multiple of that",
          array.length(), this, each);
    }
    return array.length() / each;
  }

  int rank() {
    return lengths.length;
  }

  int length(int axis) {
    return lengths[axis];
  }

  int last() {
    return lengths[lengths.length - 1];
  }

  long elements() {
    return stride(0) * lengths[0];
  }

  /** The distance between neighbours along an axis. */
  long stride(int axis) {
    long stride = 1;
    for (int later = axis + 1; later < lengths.length; later++) {
      stride *= lengths[later];
    }
    return stride;
  }

  Sizes with(int axis, long length) {
    if (length > Integer.MAX_VALUE) {
      throw new IllegalArgumentException(
          "The sizes %s need an axis of %s elements, which is more than one can have"
              .formatted(this, length));
    }
    int[] changed = lengths.clone();
    changed[axis] = (int) length;
    return new Sizes(changed);
  }

  /** The sizes of the half spectrum of real numbers with these sizes. */
  Sizes halved() {
    return with(rank() - 1, last() / 2 + 1);
  }

  /** The same elements as a volume, with lengths of 1 in front. */
  Sizes asVolume() {
    int[] volume = {1, 1, 1};
    System.arraycopy(lengths, 0, volume, MOST_AXES - rank(), rank());
    return new Sizes(volume);
  }

  @Override
  public String toString() {
    return Arrays.stream(lengths).mapToObj(String::valueOf).collect(Collectors.joining(" x "));
  }
}
