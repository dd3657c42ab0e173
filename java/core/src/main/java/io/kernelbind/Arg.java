package io.kernelbind;

import org.jspecify.annotations.Nullable;

/**
 * Wraps an argument of {@link Kernel#call} to set its direction or waive its type check. Wrappers
 * nest, as in {@code Arg.unchecked(Arg.in(pixels))}, and the outermost direction counts.
 */
public final class Arg {
  final Object value;
  final @Nullable Access access;
  final boolean unchecked;

  private Arg(Object wrapped, @Nullable Access access, boolean unchecked) {
    Arg inner = Checks.given(wrapped, "the argument") instanceof Arg arg ? arg : null;
    this.value = inner == null ? wrapped : inner.value;
    this.access = inner == null || access != null ? access : inner.access;
    this.unchecked = unchecked || (inner != null && inner.unchecked);
  }

  /** As {@link In}: the kernel does not write this memory. */
  public static Arg in(Object memory) {
    return new Arg(memory, Access.IN, false);
  }

  /** As {@link Out}: the kernel finds zeros in this memory. */
  public static Arg out(Object memory) {
    return new Arg(memory, Access.OUT, false);
  }

  /** This memory goes up, and comes down, even if the kernel declares it {@code const}. */
  public static Arg inOut(Object memory) {
    return new Arg(memory, Access.IN_OUT, false);
  }

  /**
   * Passes the bytes as they are: any array for any pointer, and any primitive or primitive array
   * for a value of the same size.
   */
  public static Arg unchecked(Object value) {
    return new Arg(value, null, true);
  }
}
