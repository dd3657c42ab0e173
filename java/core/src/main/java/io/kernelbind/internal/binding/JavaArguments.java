package io.kernelbind.internal.binding;

import static io.kernelbind.internal.Checks.invalid;

import io.kernelbind.internal.Types;
import io.kernelbind.internal.call.Launch;
import io.kernelbind.internal.jni.Protocol.Argument;
import io.kernelbind.internal.memory.Rows;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What only a kernel in Java takes: objects, and rows of any lengths. */
final class JavaArguments {
  private JavaArguments() {}

  static @Nullable ParameterHandler of(ParameterSpec spec) {
    String wanted = spec.parameter().typeName();
    boolean isObject = spec.wanted().equals(Types.OBJECT);
    if (!isObject && !wanted.endsWith("[][]")) {
      return null;
    }
    if (!isA(spec.type(), wanted)) {
      throw invalid(
          "%s does not match %s %s; use that type",
          spec.type().getTypeName(), wanted, spec.parameter().name());
    }
    ParameterHandler block = isObject ? null : MemoryHandler.of(spec);
    return new ParameterHandler() {
      @Override
      public void add(Object value, Launch launch) {
        if (block != null && Rows.isBlock(value)) {
          block.add(value, launch);
        } else {
          launch.add(new Argument.Null());
        }
        Objects.requireNonNull(launch.java).declare(value);
      }

      @Override
      public boolean addNull(Launch launch) {
        launch.add(new Argument.Null());
        return true;
      }
    };
  }

  /** By name, since a signature keeps no class. */
  private static boolean isA(@Nullable Class<?> type, String name) {
    if (type == null || type.getTypeName().equals(name) || name.equals("java.lang.Object")) {
      return type != null;
    }
    if (type.isArray()) {
      Class<?> element = type.getComponentType();
      return name.endsWith("[]")
          && !element.isPrimitive()
          && isA(element, name.substring(0, name.length() - 2));
    }
    return isA(type.getSuperclass(), name)
        || Stream.of(type.getInterfaces()).anyMatch(it -> isA(it, name));
  }
}
