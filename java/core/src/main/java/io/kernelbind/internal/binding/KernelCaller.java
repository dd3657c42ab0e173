package io.kernelbind.internal.binding;

import static io.kernelbind.internal.Checks.invalid;

import io.kernelbind.Parameter;
import io.kernelbind.Range;
import io.kernelbind.internal.Checks;
import io.kernelbind.internal.call.BackgroundCall;
import io.kernelbind.internal.call.Batch;
import io.kernelbind.internal.call.Batches;
import io.kernelbind.internal.call.Callee;
import io.kernelbind.internal.call.Footprint;
import io.kernelbind.internal.call.Launch;
import io.kernelbind.internal.call.Session;
import io.kernelbind.internal.memory.CallMode;
import io.kernelbind.internal.program.Signature;
import io.kernelbind.internal.telemetry.CallRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Calls one kernel, with a handler for each of its parameters. Immutable. */
public final class KernelCaller {
  public final Callee callee;
  private final ParameterHandler[] handlers;
  private final Unwrapper api;

  KernelCaller(Callee callee, List<ParameterHandler> handlers, Unwrapper api) {
    this.callee = callee;
    this.handlers = handlers.toArray(new ParameterHandler[0]);
    this.api = api;
  }

  /** For a kernel that no method declares the types for. */
  public static KernelCaller untyped(int kernel, Signature signature, Unwrapper api) {
    var handlers = new ArrayList<ParameterHandler>();
    for (Parameter parameter : signature.parameters()) {
      handlers.add(
          new DynamicHandler(new ParameterSpec(parameter, Object.class, null, null, false, api)));
    }
    return new KernelCaller(new Callee(signature.name(), kernel, signature), handlers, api);
  }

  /** Why values of a Java type do not serve for a parameter, or null if they do. */
  public static @Nullable String mismatch(Parameter parameter, Class<?> type, Unwrapper api) {
    try {
      var unused = Handlers.choose(new ParameterSpec(parameter, type, null, null, false, api));
      return null;
    } catch (IllegalArgumentException mismatch) {
      return String.valueOf(mismatch.getMessage());
    }
  }

  /**
   * Calls with the values from {@code first} on. Returns the call's record, or null if the call has
   * been queued in a batch.
   */
  public @Nullable CallRecord call(
      Session session, @Nullable Range range, @Nullable Object[] values, int first) {
    Batch batch = Batches.current(session.device, callee.where(), values);
    if (batch == null) {
      return fill(launch(session, range, CallMode.DIRECT, null), values, first).run();
    }
    batch.add(fill(launch(session, range, CallMode.BATCH, batch.footprint), values, first));
    return null;
  }

  public CompletableFuture<Void> start(
      Session session, @Nullable Range range, @Nullable Object[] values, int first) {
    Batches.refuse(callee.where(), "a background call cannot be made");
    return BackgroundCall.start(
        fill(launch(session, range, CallMode.BACKGROUND, null), values, first));
  }

  private Launch launch(
      Session session, @Nullable Range range, CallMode mode, @Nullable Footprint batch) {
    session.checkOpen(callee.where());
    if (range == null) {
      throw invalid("%s: the range is null", callee.where());
    }
    return new Launch(session, callee, api.range(range), mode, batch);
  }

  private Launch fill(Launch launch, @Nullable Object[] values, int first) {
    if (values.length - first != handlers.length) {
      throw invalid(
          "%s: it was given %s, and %s takes %s",
          callee.where(),
          Checks.count(values.length - first, "argument"),
          callee.signature(),
          handlers.length);
    }
    for (int index = 0; index < handlers.length; index++) {
      try {
        handlers[index].add(Checks.given(values[first + index], "it"), launch);
      } catch (IllegalArgumentException e) {
        throw new IllegalArgumentException(callee.about(index, e.getMessage()), e.getCause());
      } catch (IllegalStateException e) {
        throw new IllegalStateException(callee.about(index, e.getMessage()), e.getCause());
      }
    }
    return launch;
  }
}
