package io.kernelbind.internal.binding;

import static io.kernelbind.internal.Checks.invalid;

import io.kernelbind.Arg;
import io.kernelbind.DataType;
import io.kernelbind.internal.Types;
import io.kernelbind.internal.call.Launch;
import io.kernelbind.internal.jni.Protocol.Access;
import io.kernelbind.internal.jni.Protocol.Argument;
import io.kernelbind.internal.memory.Element;
import java.nio.Buffer;
import java.util.Objects;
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
  public boolean addNull(Launch launch) {
    boolean isObject = declared.wanted().equals(Types.OBJECT);
    if (isObject) {
      launch.add(new Argument.Null());
    }
    return isObject;
  }

  @Override
  public void add(Object given, Launch launch) {
    Unwrapper api = declared.api();
    var wrapped = api.unwrap(given);
    if (wrapped.value() == Unwrapper.Wrapped.NONE) {
      if (!declared.takesMemory()) {
        throw invalid(
            "Arg.none() is a null pointer, and the kernel takes %s", declared.parameter());
      }
      launch.add(new Argument.Null());
      return;
    }
    Object value = wrapped.unchecked() ? wrapped.value() : converted(wrapped.value());
    Class<?> type = value.getClass();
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
    choice.handler.add(value, launch);
    if (wrapped.halo() >= 0) {
      Handlers.checkSplit(declared);
      launch.split(wrapped.halo(), -1);
    }
  }

  /** A number of another type serves if the kernel's type holds it exactly. */
  private Object converted(Object value) {
    DataType wanted = declared.wanted();
    if (!(value instanceof Number)
        || !declared.takesValue()
        || wanted.kind() != DataType.Kind.SCALAR
        || wanted.scalar() == DataType.Scalar.HALF) {
      return value;
    }
    boolean unsigned = wanted.scalar().name().startsWith("U");
    Object exact =
        Objects.requireNonNull(Element.of(wanted.scalar().javaType()))
            .exactly(value, !unsigned, unsigned);
    return exact != null ? exact : value;
  }
}
