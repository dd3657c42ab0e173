package io.kernelbind.internal.binding;

import io.kernelbind.internal.memory.Element;
import io.kernelbind.internal.memory.RecordArray;
import io.kernelbind.internal.memory.RecordCodec;
import io.kernelbind.internal.memory.Region;
import java.lang.reflect.Array;
import org.jspecify.annotations.Nullable;

/** Java arrays for pointers. */
final class ArrayArguments {
  private ArrayArguments() {}

  static @Nullable ParameterHandler primitives(ParameterSpec spec) {
    return spec.takesMemory() && spec.holds(Element.ofArray(spec.type()))
        ? new MemoryHandler(spec, (array, launch, written) -> Region.of(array))
        : null;
  }

  static @Nullable ParameterHandler records(ParameterSpec spec) {
    RecordCodec codec = spec.takesMemory() ? spec.codecOf(spec.type()) : null;
    if (codec == null) {
      return null;
    }
    return new MemoryHandler(
        spec,
        (array, launch, written) ->
            RecordArray.region((Object[]) array, 0, Array.getLength(array), codec));
  }
}
