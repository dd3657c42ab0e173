package io.kernelbind.internal.binding;

import static io.kernelbind.internal.Checks.invalid;

import io.kernelbind.Local;
import io.kernelbind.Parameter;
import io.kernelbind.Range;
import io.kernelbind.internal.Checks;
import io.kernelbind.internal.call.Callee;
import io.kernelbind.internal.call.Launch;
import io.kernelbind.internal.call.Meter;
import io.kernelbind.internal.call.Session;
import io.kernelbind.internal.jni.Protocol;
import io.kernelbind.internal.program.Signature;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Calls one kernel, with a handler for each of its parameters. Immutable. */
public final class KernelCaller {
  /**
   * A method that calls a kernel.
   *
   * @param chains whether it returns the binding
   */
  record KernelMethod(
      KernelCaller caller, boolean takesRange, boolean inBackground, boolean chains) {
    @Nullable Object invoke(Object binding, Session session, @Nullable Object[] arguments) {
      session.checkOpen(caller.callee.where());
      var range = takesRange ? caller.encode((Range) arguments[0]) : null;
      Object result = caller.call(session, range, inBackground, arguments, meter -> {});
      return chains ? binding : result;
    }
  }

  public final Callee callee;
  private final ParameterHandler[] handlers;

  /** How many of the values come before the kernel's arguments. */
  private final int first;

  /** Adds what follows the given arguments, such as a result. */
  private final Consumer<Launch> rest;

  private final Unwrapper api;

  KernelCaller(
      Callee callee,
      List<ParameterHandler> handlers,
      int first,
      Consumer<Launch> rest,
      Unwrapper api) {
    this.callee = callee;
    this.handlers = handlers.toArray(new ParameterHandler[0]);
    this.first = first;
    this.rest = rest;
    this.api = api;
  }

  /** For a kernel that no method declares the types for. */
  public static KernelCaller untyped(int kernel, Signature signature, Unwrapper api) {
    var handlers = new ArrayList<ParameterHandler>();
    for (Parameter parameter : signature.parameters()) {
      handlers.add(
          new DynamicHandler(new ParameterSpec(parameter, Object.class, null, null, false, api)));
    }
    return new KernelCaller(
        new Callee(signature.name(), kernel, signature), handlers, 0, launch -> {}, api);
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

  public Protocol.Range encode(@Nullable Range range) {
    if (range == null) {
      throw invalid("%s: the range is null", callee.where());
    }
    return api.range(range);
  }

  /**
   * With no range, an argument must give one. Returns the result, or in the background its future.
   */
  public @Nullable Object call(
      Session session,
      Protocol.@Nullable Range range,
      boolean inBackground,
      @Nullable Object[] values,
      Consumer<Meter> measured) {
    var launch = new Launch(session, callee, range, inBackground, () -> residents(values));
    try {
      fill(launch, values);
      Object result = launch.submit();
      measured.accept(launch.meter);
      return result;
    } catch (Throwable e) {
      launch.result.discard().run();
      throw e;
    }
  }

  private void fill(Launch launch, @Nullable Object[] values) {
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
        Object value = values[first + index];
        if (value != null) {
          handlers[index].add(value, launch);
        } else if (!handlers[index].addNull(launch)) {
          Parameter parameter = callee.signature().parameters().get(index);
          boolean pointer = parameter.isPointer() && parameter.space() != Parameter.Space.LOCAL;
          throw invalid(
              "it is null%s",
              pointer
                  ? "; for a null pointer, mark the parameter @Nullable, or pass Arg.none()"
                  : "");
        }
      } catch (IllegalArgumentException e) {
        throw new IllegalArgumentException(callee.about(index, e.getMessage()), e.getCause());
      } catch (IllegalStateException e) {
        throw new IllegalStateException(callee.about(index, e.getMessage()), e.getCause());
      }
    }
    rest.accept(launch);
  }

  /** The call's memory if Java can see none of it, and else nothing. */
  private List<Object> residents(@Nullable Object[] values) {
    var residents = new ArrayList<>(values.length);
    for (Object given : values) {
      Object value = given == null ? Unwrapper.Wrapped.NONE : api.unwrap(given).value();
      if (value == Unwrapper.Wrapped.NONE
          || value instanceof Number
          || value instanceof Boolean
          || value instanceof Character
          || value instanceof Range
          || value instanceof Local) {
        continue;
      }
      Class<?> type = value.getClass();
      if (!(api.isDeviceArray(type) || api.isImage(type)) || api.isHostArray(type)) {
        return List.of();
      }
      residents.add(value);
    }
    return residents;
  }
}
