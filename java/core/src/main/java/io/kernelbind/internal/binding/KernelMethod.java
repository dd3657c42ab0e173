package io.kernelbind.internal.binding;

import io.kernelbind.Range;
import io.kernelbind.internal.call.Session;
import org.jspecify.annotations.Nullable;

/** A method that calls a kernel, with its range as its first argument. */
public record KernelMethod(KernelCaller caller, Result result) {
  /** What the method returns. */
  public enum Result {
    NOTHING,
    BINDING,
    FUTURE
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The proxy returns it as the method's own type.
  public @Nullable Object invoke(Object binding, Session session, @Nullable Object[] arguments) {
    Range range = (Range) arguments[0];
    if (result == Result.FUTURE) {
      return caller.start(session, range, arguments, 1);
    }
    caller.call(session, range, arguments, 1);
    return result == Result.BINDING ? binding : null;
  }
}
