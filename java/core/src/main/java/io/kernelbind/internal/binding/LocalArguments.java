package io.kernelbind.internal.binding;

import io.kernelbind.Local;
import io.kernelbind.Parameter;
import io.kernelbind.internal.jni.Protocol.Argument;
import org.jspecify.annotations.Nullable;

/** Sizes for {@code local} pointers. */
final class LocalArguments {
  private LocalArguments() {}

  static @Nullable ParameterHandler handler(ParameterSpec spec) {
    return spec.parameter().space() == Parameter.Space.LOCAL && spec.type() == Local.class
        ? (value, launch) ->
            launch.add(new Argument.Local(spec.api().bytes((Local) value, spec.wanted())))
        : null;
  }
}
