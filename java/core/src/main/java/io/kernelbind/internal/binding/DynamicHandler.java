package io.kernelbind.internal.binding;

import io.kernelbind.Arg;
import io.kernelbind.internal.call.Launch;
import io.kernelbind.internal.jni.Protocol.Access;
import java.nio.Buffer;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** For a parameter whose Java type is known only from each value. It keeps its latest choice. */
final class DynamicHandler implements ParameterHandler {
  private static final Set<Class<?>> VAGUE =
      Set.of(Object.class, Arg.class, Buffer.class, Record.class, Record[].class, Object[].class);

  private record Choice(ParameterSpec spec, ParameterHandler handler) {}

  private final ParameterSpec declared;
  private volatile @Nullable Choice latest;

  DynamicHandler(ParameterSpec declared) {
    this.declared = declared;
  }

  /** Whether a declared type leaves the choice of a handler to the value. */
  static boolean isNeededFor(Class<?> type) {
    return VAGUE.contains(type);
  }

  @Override
  public void add(Object given, Launch launch) {
    Unwrapper api = declared.api();
    var wrapped =
        given instanceof Arg arg ? api.arg(arg) : new Unwrapper.Wrapped(given, null, false);
    Class<?> type = wrapped.value().getClass();
    Class<?> elements =
        api.isDeviceArray(type) ? api.deviceArray(wrapped.value()).type.type() : null;
    Access marked = wrapped.access() != null ? wrapped.access() : declared.marked();
    Choice choice = latest;
    if (choice == null
        || choice.spec.type() != type
        || choice.spec.elements() != elements
        || choice.spec.marked() != marked
        || choice.spec.unchecked() != wrapped.unchecked()) {
      var spec =
          new ParameterSpec(declared.parameter(), type, elements, marked, wrapped.unchecked(), api);
      choice = new Choice(spec, Handlers.choose(spec));
      latest = choice;
    }
    choice.handler.add(wrapped.value(), launch);
  }
}
