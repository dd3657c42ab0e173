package io.kernelbind.internal.binding;

import static io.kernelbind.internal.Checks.invalid;

import io.kernelbind.internal.memory.ArraySlice;
import io.kernelbind.internal.memory.Element;
import io.kernelbind.internal.memory.RecordCodec;
import io.kernelbind.internal.memory.Region;
import org.jspecify.annotations.Nullable;

/** Device arrays and host arrays for pointers. */
final class DeviceArrayArguments {
  private DeviceArrayArguments() {}

  static @Nullable ParameterHandler handler(ParameterSpec spec) {
    Class<?> elements = spec.elements();
    if (!spec.takesMemory() || !spec.api().isDeviceArray(spec.type())) {
      return null;
    }
    RecordCodec layout = elements == null ? null : spec.codecOf(elements);
    if (elements != null && layout == null && !spec.holds(Element.ofArray(elements))) {
      return null;
    }
    return new MemoryHandler(
        spec,
        (value, launch, written) -> {
          ArraySlice<?> array = spec.api().deviceArray(value);
          Region region = array.region();
          MemoryHandler.checkDevice(array.allocation, launch);

          RecordCodec actual = array.type.codec();
          if (actual != null && layout != null && !spec.unchecked() && !actual.sameLayout(layout)) {
            throw invalid(
                "the %s is not laid out as %s; allocate it with that layout, which Parameter.type()"
                    + " gives",
                array, spec.wanted());
          }
          return region;
        });
  }
}
