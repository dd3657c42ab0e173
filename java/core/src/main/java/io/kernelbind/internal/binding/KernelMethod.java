package io.kernelbind.internal.binding;

import io.kernelbind.Range;
import io.kernelbind.internal.call.Launch;
import io.kernelbind.internal.call.Session;
import org.jspecify.annotations.Nullable;

/**
 * A method that calls a kernel.
 *
 * @param chains whether it returns the binding
 */
record KernelMethod(KernelCaller caller, boolean takesRange, boolean inBackground, boolean chains) {
  @SuppressWarnings("FutureReturnValueIgnored") // The proxy returns it as the method's own type.
  @Nullable Object invoke(Object binding, Session session, @Nullable Object[] arguments) {
    session.checkOpen(caller.callee.where());
    var range = takesRange ? caller.encode((Range) arguments[0]) : null;
    if (inBackground) {
      return caller.start(session, range, arguments);
    }
    Launch launch = caller.call(session, range, arguments);
    return chains ? binding : launch.result.value().get();
  }
}
