package io.kernelbind;

import static io.kernelbind.internal.Checks.invalid;
import static java.util.stream.Collectors.joining;

import io.kernelbind.internal.Checks;
import io.kernelbind.internal.jni.Protocol;
import java.util.Arrays;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * The work-items that a call runs, in one to three dimensions. Exactly the items asked for run, so
 * an empty range does nothing. An immutable value.
 */
public final class Range {
  /** Leaves room to add an offset and to round up. */
  private static final long LARGEST = 1L << 61;

  private static final long[] NO_OFFSET = {0, 0, 0};

  /** As every call sends it, with three numbers in each array. */
  final Protocol.Range encoded;

  private Range(
      long dimensions, long[] global, long @Nullable [] local, long[] offset, boolean roundedUp) {
    this.encoded = new Protocol.Range(dimensions, global, local, offset, roundedUp);
  }

  /** A row of items. */
  public static Range of(long x) {
    return sized(x);
  }

  /** A plane of items. */
  public static Range of(long x, long y) {
    return sized(x, y);
  }

  /** A volume of items. */
  public static Range of(long x, long y, long z) {
    return sized(x, y, z);
  }

  /** As {@link #of(long)}, for languages that do not widen an {@code int}. */
  public static Range of(int x) {
    return sized(x);
  }

  /** As {@link #of(long, long)}. */
  public static Range of(int x, int y) {
    return sized(x, y);
  }

  /** As {@link #of(long, long, long)}. */
  public static Range of(int x, int y, int z) {
    return sized(x, y, z);
  }

  static Range sized(long... global) {
    long items = 1;
    for (long size : bounded(global, 0, "a range's size")) {
      items = Checks.product(items, size, "the range");
    }
    return new Range(global.length, triple(global, 1), null, NO_OFFSET, false);
  }

  /**
   * The same range in work-groups of this size, with one number for each dimension. Without it the
   * size is the one that the kernel requires, or else is chosen for the range.
   */
  public Range local(long... sizes) {
    return with(perDimension(sizes, 1, "a local size"), encoded.offset(), encoded.roundedUp());
  }

  /** As {@link #local(long...)}, in one dimension. */
  public Range local(int x) {
    return local(new long[] {x});
  }

  /** As {@link #local(long...)}, in two dimensions. */
  public Range local(int x, int y) {
    return local(new long[] {x, y});
  }

  /** As {@link #local(long...)}, in three dimensions. */
  public Range local(int x, int y, int z) {
    return local(new long[] {x, y, z});
  }

  /** As {@link #offset(long...)}, in one dimension. */
  public Range offset(int x) {
    return offset(new long[] {x});
  }

  /** As {@link #offset(long...)}, in two dimensions. */
  public Range offset(int x, int y) {
    return offset(new long[] {x, y});
  }

  /** As {@link #offset(long...)}, in three dimensions. */
  public Range offset(int x, int y, int z) {
    return offset(new long[] {x, y, z});
  }

  /** The same range with its global ids starting here, with one number for each dimension. */
  public Range offset(long... offsets) {
    return with(encoded.local(), perDimension(offsets, 0, "an offset"), encoded.roundedUp());
  }

  /**
   * The same range, grown to a multiple of the local size. The kernel must skip the extra items.
   */
  public Range roundedUp() {
    return with(encoded.local(), encoded.offset(), true);
  }

  /** One, two or three. */
  public int dimensions() {
    return (int) encoded.dimensions();
  }

  /** The number of items asked for along a dimension, which counts from 0. */
  public long size(int dimension) {
    return encoded.global()[known(dimension)];
  }

  /** The size of a work-group along a dimension, if {@link #local} has given one. */
  public OptionalLong localSize(int dimension) {
    long[] local = encoded.local();
    int known = known(dimension);
    return local == null ? OptionalLong.empty() : OptionalLong.of(local[known]);
  }

  /** The first global id along a dimension, which is 0 unless {@link #offset} has given one. */
  public long globalOffset(int dimension) {
    return encoded.offset()[known(dimension)];
  }

  /** Whether {@link #roundedUp} has let it grow. */
  public boolean isRoundedUp() {
    return encoded.roundedUp();
  }

  private int known(int dimension) {
    Checks.within(dimension, 1, dimensions(), "the range's dimensions");
    return dimension;
  }

  private Range with(long @Nullable [] local, long[] offset, boolean roundedUp) {
    return new Range(dimensions(), encoded.global(), local, offset, roundedUp);
  }

  static long[] triple(long[] numbers, long otherwise) {
    long[] triple = {otherwise, otherwise, otherwise};
    System.arraycopy(numbers, 0, triple, 0, numbers.length);
    return triple;
  }

  private long[] perDimension(long[] numbers, long least, String name) {
    if (Checks.given(numbers, name).length != dimensions()) {
      throw invalid(
          "%s has %s, so %s needs as many numbers, not %s",
          this, Checks.count(dimensions(), "dimension"), name, numbers.length);
    }
    return bounded(triple(numbers, least), least, name);
  }

  private static long[] bounded(long[] numbers, long least, String name) {
    for (long number : numbers) {
      if (Checks.atLeast(least, number, name) > LARGEST) {
        throw invalid("%s is %s, beyond %s", name, number, LARGEST);
      }
    }
    return numbers;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Range that
        && dimensions() == that.dimensions()
        && Arrays.equals(encoded.global(), that.encoded.global())
        && Arrays.equals(encoded.local(), that.encoded.local())
        && Arrays.equals(encoded.offset(), that.encoded.offset())
        && encoded.roundedUp() == that.encoded.roundedUp();
  }

  @Override
  public int hashCode() {
    return Arrays.deepHashCode(new long[][] {encoded.global(), encoded.local(), encoded.offset()});
  }

  @Override
  public String toString() {
    return show("Range.of", encoded.global())
        + show(".local", encoded.local())
        + (Arrays.equals(encoded.offset(), NO_OFFSET) ? "" : show(".offset", encoded.offset()))
        + (encoded.roundedUp() ? ".roundedUp()" : "");
  }

  private String show(String method, long @Nullable [] numbers) {
    return numbers == null
        ? ""
        : Arrays.stream(numbers, 0, dimensions())
            .mapToObj(Long::toString)
            .collect(joining(", ", method + "(", ")"));
  }
}
