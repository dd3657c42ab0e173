package io.kernelbind;

import io.kernelbind.internal.Checks;
import io.kernelbind.internal.binding.Unwrapper;
import io.kernelbind.internal.jni.Protocol.Access;
import org.jspecify.annotations.Nullable;

/**
 * Wraps an argument of {@link Kernel#call} to set its direction, split it or waive its type check.
 * Wrappers nest, as in {@code Arg.unchecked(Arg.in(pixels))}, and the outermost direction counts.
 */
public final class Arg {
  final Unwrapper.Wrapped wrapped;

  private Arg(Object value, @Nullable Access access, boolean unchecked, int halo) {
    var inner =
        Checks.given(value, "the argument") instanceof Arg arg
            ? arg.wrapped
            : Unwrapper.Wrapped.plain(value);
    this.wrapped =
        new Unwrapper.Wrapped(
            inner.value(),
            access != null ? access : inner.access(),
            unchecked || inner.unchecked(),
            halo >= 0 ? halo : inner.halo());
  }

  private Arg(Object value, @Nullable Access access, boolean unchecked) {
    this(value, access, unchecked, -1);
  }

  /** A null pointer. */
  public static Arg none() {
    return new Arg(Unwrapper.Wrapped.NONE, null, false);
  }

  /** As {@link Split}: each step of the range touches only its own share of this memory. */
  public static Arg split(Object memory) {
    return split(memory, 0);
  }

  /** The same, and a step reads up to {@code halo} shares to each side of its own. */
  public static Arg split(Object memory, int halo) {
    return new Arg(memory, null, false, (int) Checks.atLeast(0, halo, "the halo"));
  }

  /** As {@link In}: the kernel does not write this memory. */
  public static Arg in(Object memory) {
    return new Arg(memory, Access.IN, false);
  }

  /** As {@link Out}: the kernel finds zeros in this memory. */
  public static Arg out(Object memory) {
    return new Arg(memory, Access.OUT, false);
  }

  /**
   * As {@link #out}, for a kernel that writes every element once and reads none. Nothing is
   * cleared, so an element that it skips is unspecified, and a small array needs no transfer of its
   * own.
   */
  public static Arg uninitialized(Object memory) {
    return new Arg(memory, Access.OVERWRITE, false);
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
