package io.kernelbind;

import io.kernelbind.internal.Checks;
import io.kernelbind.internal.binding.Unwrapper;
import io.kernelbind.internal.jni.Protocol.Access;
import org.jspecify.annotations.Nullable;

/**
 * Wraps an argument of {@link Kernel#call} to set its direction or waive its type check. Wrappers
 * nest, as in {@code Arg.unchecked(Arg.in(pixels))}, and the outermost direction counts.
 */
public final class Arg {
  final Unwrapper.Wrapped wrapped;

  private Arg(Object value, @Nullable Access access, boolean unchecked) {
    var inner = Checks.given(value, "the argument") instanceof Arg arg ? arg.wrapped : null;
    this.wrapped =
        inner == null
            ? new Unwrapper.Wrapped(value, access, unchecked)
            : new Unwrapper.Wrapped(
                inner.value(),
                access != null ? access : inner.access(),
                unchecked || inner.unchecked());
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
