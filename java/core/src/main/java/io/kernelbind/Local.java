package io.kernelbind;

import static io.kernelbind.internal.Checks.invalid;

import io.kernelbind.internal.Checks;
import org.jspecify.annotations.Nullable;

/** The argument for a {@code local} pointer: how much memory each work-group gets. A value. */
public final class Local {
  private final long count;
  private final boolean inBytes;

  private Local(long count, boolean inBytes) {
    this.count = Checks.atLeast(0, count, "the size of local memory");
    this.inBytes = inBytes;
  }

  /** Room for this many elements of the type that the kernel declares. */
  public static Local elements(long count) {
    return new Local(count, false);
  }

  /** Room for this many bytes. */
  public static Local bytes(long count) {
    return new Local(count, true);
  }

  /** As {@link #elements(long)}, for languages that do not widen an {@code int}. */
  public static Local elements(int count) {
    return elements((long) count);
  }

  /** As {@link #bytes(long)}. */
  public static Local bytes(int count) {
    return bytes((long) count);
  }

  long bytesOf(DataType element) {
    if (!inBytes && element.size() == 0) {
      throw invalid("the size of %s is not known; use Local.bytes", element);
    }
    return Checks.product(count, inBytes ? 1 : element.size(), "the local memory");
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Local that && count == that.count && inBytes == that.inBytes;
  }

  @Override
  public int hashCode() {
    return 31 * Long.hashCode(count) + Boolean.hashCode(inBytes);
  }

  @Override
  public String toString() {
    return (inBytes ? "Local.bytes(" : "Local.elements(") + count + ")";
  }
}
