package io.kernelbind.internal.binding;

import io.kernelbind.internal.memory.Element;
import io.kernelbind.internal.memory.RecordArray;
import io.kernelbind.internal.memory.RecordCodec;
import io.kernelbind.internal.memory.Region;
import io.kernelbind.internal.memory.Rows;
import java.lang.reflect.Array;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Java arrays for pointers. */
final class ArrayArguments {
  private ArrayArguments() {}

  /** An array of primitives or of records, or an array of rows of those. */
  static @Nullable ParameterHandler handler(ParameterSpec spec) {
    Function<Object, Region> ofRow =
        spec.takesMemory() ? regionOf(spec, Rows.rowType(spec.type())) : null;
    if (ofRow == null) {
      return null;
    }
    return Rows.rank(spec.type()) == 1
        ? new MemoryHandler(spec, (array, launch, written) -> ofRow.apply(array))
        : new MemoryHandler(spec, (array, launch, written) -> Rows.region(array, ofRow, written));
  }

  private static @Nullable Function<Object, Region> regionOf(ParameterSpec spec, Class<?> type) {
    if (spec.holds(Element.ofArray(type))) {
      return Region::of;
    }
    RecordCodec codec = spec.codecOf(type);
    return codec == null
        ? null
        : array -> RecordArray.region((Object[]) array, 0, Array.getLength(array), codec);
  }
}
