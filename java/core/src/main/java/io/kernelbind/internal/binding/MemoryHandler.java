package io.kernelbind.internal.binding;

import static io.kernelbind.internal.Checks.invalid;

import io.kernelbind.Parameter;
import io.kernelbind.internal.Checks;
import io.kernelbind.internal.Types;
import io.kernelbind.internal.call.Launch;
import io.kernelbind.internal.jni.Protocol.Access;
import io.kernelbind.internal.jni.Protocol.Properties;
import io.kernelbind.internal.memory.Allocation;
import io.kernelbind.internal.memory.ArraySlice;
import io.kernelbind.internal.memory.Buffers;
import io.kernelbind.internal.memory.Element;
import io.kernelbind.internal.memory.RecordArray;
import io.kernelbind.internal.memory.RecordCodec;
import io.kernelbind.internal.memory.Region;
import io.kernelbind.internal.memory.Rows;
import io.kernelbind.internal.memory.Segments;
import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Memory for a pointer: where each kind lies, its direction, and the checks of its size. */
final class MemoryHandler implements ParameterHandler {
  /** Finds the memory that a value stands for. */
  private interface Locator {
    Region locate(Object value, Launch launch, boolean written);
  }

  private final ParameterSpec spec;
  private final Locator locator;
  private final Access access;
  private final long stride;
  private final boolean constant;

  private MemoryHandler(ParameterSpec spec, Locator locator) {
    Access marked = spec.marked();
    this.spec = spec;
    this.locator = locator;
    this.stride = Math.max(1, spec.wanted().size());
    this.constant = spec.parameter().space() == Parameter.Space.CONSTANT;
    if (spec.parameter().isReadOnly()) {
      // A kernel may cast a const away, so a mark that says that it writes is honoured.
      this.access = marked == null || marked == Access.IN || constant ? Access.IN : Access.IN_OUT;
    } else {
      this.access = marked == null ? Access.IN_OUT : marked;
    }
  }

  static @Nullable ParameterHandler of(ParameterSpec spec) {
    Locator locator = spec.takesMemory() ? locatorFor(spec) : null;
    return locator == null ? null : new MemoryHandler(spec, locator);
  }

  private static @Nullable Locator locatorFor(ParameterSpec spec) {
    if (spec.type().isArray()) {
      return javaArray(spec);
    }
    if (spec.api().isDeviceArray(spec.type())) {
      return deviceArray(spec);
    }
    return Segments.isSegment(spec.type())
        ? (segment, launch, written) -> Segments.region(segment, launch.mode, written)
        : buffer(spec);
  }

  /** An array of primitives or of records, or an array of rows of those. */
  private static @Nullable Locator javaArray(ParameterSpec spec) {
    Class<?> rowType = Rows.rowType(spec.type());
    Element element = Element.ofArray(rowType);
    RecordCodec codec = spec.codecOf(rowType);
    Function<Object, Region> ofRow;
    if (codec != null) {
      ofRow = row -> RecordArray.region((Object[]) row, 0, Array.getLength(row), codec);
    } else if (element != null && spec.holds(element)) {
      ofRow = row -> Region.of(row, element);
    } else {
      return null;
    }
    return rowType == spec.type()
        ? (array, launch, written) -> ofRow.apply(array)
        : (array, launch, written) -> Rows.region(array, ofRow, written);
  }

  private static @Nullable Locator deviceArray(ParameterSpec spec) {
    Class<?> elements = spec.elements();
    RecordCodec layout = elements == null ? null : spec.codecOf(elements);
    if (elements != null && layout == null && !spec.holds(Element.ofArray(elements))) {
      return null;
    }
    return (value, launch, written) -> {
      ArraySlice<?> array = spec.api().deviceArray(value);
      // The JVM does not enforce type arguments, so an unchecked cast could bring another type.
      if (elements != null && array.type.type() != elements) {
        throw invalid(
            "the %s does not match %s; use DeviceArray<%s>",
            array, spec.parameter(), elements.getSimpleName());
      }
      Region region = array.region();
      checkDevice(array.allocation, launch);
      RecordCodec actual = array.type.codec();
      if (actual != null && layout != null && !spec.unchecked() && !actual.sameLayout(layout)) {
        throw invalid(
            "the %s is not laid out as %s; allocate it with that layout, which Parameter.type()"
                + " gives",
            array, spec.wanted());
      }
      return region;
    };
  }

  /** Raw bytes serve for any type. */
  private static @Nullable Locator buffer(ParameterSpec spec) {
    Element element = Element.ofBuffer(spec.type());
    if (element != Element.BYTE && !spec.holds(element)) {
      return null;
    }
    boolean orderMatters =
        element == Element.BYTE && !spec.unchecked() && Types.hasByteOrder(spec.wanted());
    return (buffer, launch, written) -> {
      // A wrong size is the graver fault, and is reported by the handler.
      if (orderMatters && ((Buffer) buffer).remaining() % Math.max(1, spec.wanted().size()) == 0) {
        Buffers.checkOrder((ByteBuffer) buffer, spec.wanted());
      }
      return Buffers.region((Buffer) buffer, launch.mode, written);
    };
  }

  @Override
  public void add(Object value, Launch launch) {
    Region region = locator.locate(value, launch, access != Access.IN);
    Properties device = launch.device.info;
    long bytes = region.bytes;
    boolean readOnly = region.isReadOnly();
    if (readOnly && access != Access.IN && !spec.parameter().isReadOnly()) {
      throw invalid(
          "it is read-only, and the kernel may write it; declare the parameter const, or mark it"
              + " @In");
    }
    if (bytes % stride != 0 && !spec.unchecked()) {
      throw invalid(
          "it has %s, which is no whole number of %s, which has %s",
          Checks.count(bytes, "byte"), spec.wanted(), stride);
    }

    if (constant && bytes > device.constantMemory()) {
      throw invalid(
          "its %s bytes are more than the %s of constant memory on %s; declare it global const",
          bytes, device.constantMemory(), device.name());
    }
    launch.addMemory(region, readOnly ? Access.IN : access, stride, constant);
  }

  static void checkDevice(Allocation allocation, Launch launch) {
    if (allocation.device != launch.device) {
      throw invalid(
          "it is on the device %s, and the call runs on %s; allocate it there%s",
          allocation.device,
          launch.device,
          allocation.device.isIsolated() ? " (each isolated() is a device of its own)" : "");
    }
  }
}
