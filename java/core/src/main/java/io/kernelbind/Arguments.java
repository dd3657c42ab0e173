package io.kernelbind;

import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Checks a call's values against the kernel's parameters, and writes them into its command. */
final class Arguments {
  private final Entry entry;
  private final Device device;
  private final Timing timing;
  private final Command command;
  private final List<Operand> operands = new ArrayList<>(4);

  private Arguments(Entry entry, Device device, Timing timing, Command command) {
    this.entry = entry;
    this.device = device;
    this.timing = timing;
    this.command = command;
  }

  /** Writes the values from {@code first} on, and returns the memory that they name. */
  static List<Operand> write(
      Entry entry,
      Device device,
      Timing timing,
      Command command,
      @Nullable Object[] values,
      int first) {
    List<Parameter> parameters = entry.signature().parameters();
    if (values.length - first != parameters.size()) {
      throw new IllegalArgumentException(
          entry.where()
              + ": "
              + (values.length - first)
              + " arguments were given, and "
              + entry.signature()
              + " takes "
              + parameters.size());
    }
    var arguments = new Arguments(entry, device, timing, command.add(parameters.size()));
    for (int index = 0; index < parameters.size(); index++) {
      try {
        arguments.add(index, parameters.get(index), Checks.given(values[first + index], "it"));
      } catch (IllegalArgumentException e) {
        throw new IllegalArgumentException(entry.about(index, e.getMessage()), e.getCause());
      } catch (IllegalStateException e) {
        throw new IllegalStateException(entry.about(index, e.getMessage()), e.getCause());
      }
    }
    return arguments.operands;
  }

  private void add(int index, Parameter declared, Object given) {
    Arg arg = given instanceof Arg wrapped ? wrapped : null;
    Object value = arg == null ? given : arg.value;
    boolean unchecked = arg != null && arg.unchecked;
    Access marked = arg == null || arg.access == null ? entry.marks().get(index) : arg.access;
    Class<?> elements = value instanceof DeviceArray<?> array ? array.type.type() : null;
    Parameter parameter = Conformance.withoutGuess(declared, value.getClass(), elements);
    refuse(Conformance.fault(parameter, value.getClass(), elements, unchecked));
    refuse(unchecked ? null : Conformance.fault(parameter, marked));
    if (Conformance.takesMemory(parameter)) {
      Access access = access(parameter, marked);
      Region region = region(parameter, value, access, unchecked);
      if (access.reads()) {
        region.forEachInnerArray(Arguments::copiedNow);
      }
      boolean cannotChange = parameter.isReadOnly() && region.isReadOnly();
      memory(index, parameter, region, cannotChange ? Access.IN : access, unchecked);
    } else if (value instanceof Local local) {
      command.localArgument(local.bytesOf(parameter.type()));
    } else if (value instanceof Sampler sampler) {
      command.samplerArgument(sampler);
    } else if (value instanceof DeviceImage image) {
      image(index, parameter, image);
    } else {
      value(parameter.type(), value);
    }
  }

  /** A kernel may cast a {@code const} away, so a mark that says that it writes is honoured. */
  private static Access access(Parameter parameter, @Nullable Access marked) {
    if (!parameter.isReadOnly()) {
      return Objects.requireNonNullElse(marked, Access.IN_OUT);
    }
    boolean written = marked != null && marked.writes() && parameter.space() != Parameter.Space.CONSTANT;
    return written ? Access.IN_OUT : Access.IN;
  }

  static void copiedNow(Region array) {
    Batch.clear(array, false, "an array is passed by value");
  }

  private void value(DataType type, Object value) {
    Element scalar = Element.of(value.getClass());
    Element lanes = scalar == null ? Element.ofArray(value.getClass()) : null;
    if (scalar != null) {
      command.scalarArgument(scalar.bits(value), scalar.bytes);
    } else if (lanes != null) {
      long bytes = (long) Array.getLength(value) * lanes.bytes;
      boolean allLanes = type.isNumeric() && bytes == (long) type.lanes() * type.scalar().size();
      if (bytes != type.size() && !allLanes && (type.size() != 0 || bytes == 0)) {
        refuse(
            Array.getLength(value)
                + " elements make "
                + bytes
                + " bytes, and "
                + type
                + " has "
                + type.size());
      }
      copiedNow(Region.of(value));
      command.valueArgument(lanes.bytesOfArray(value, (int) Math.max(bytes, type.size())));
    } else {
      RecordCodec codec = RecordCodec.of(value.getClass(), type);
      Region.forEachArrayIn(value, codec, Arguments::copiedNow);
ByteBuffer bytes = ByteBuffer.allocate(codec.size()).order(ByteOrder.nativeOrder());
      codec.write(value, bytes, 0);
      command.valueArgument(bytes.array());
    }
  }

  private Region region(Parameter parameter, Object value, Access access, boolean unchecked) {
    DataType type = parameter.type();
    if (value instanceof DeviceArray<?> array) {
      return resident(array, type, unchecked);
    }
    if (value instanceof Object[] records) {
      Class<?> record = Objects.requireNonNull(records.getClass().getComponentType());
      return Region.ofRecords(
          records,
          0,
          records.length,
          unchecked ? RecordCodec.of(record) : RecordCodec.of(record, type));
    }
    if (value instanceof Buffer buffer) {
      if (buffer instanceof ByteBuffer bytes && !unchecked && type.hasByteOrder()) {
        Buffers.checkOrder(bytes, type);
      }
      return Buffers.region(buffer, timing, access.writes());
    }
    return value.getClass().isArray()
        ? Region.of(value)
        : Segments.region(value, timing, access.writes());
  }

  private Region resident(DeviceArray<?> array, DataType type, boolean unchecked) {
    Region region = array.region();
    checkDevice(array.device());
    if (region.start % device.alignment() != 0 && region.bytes > 0) {
      refuse(
          "the slice starts at byte "
              + region.start
              + ", which is no multiple of the device's alignment of "
              + device.alignment()
              + "; pass the whole array and an offset");
    }
    RecordCodec codec = array.type.codec();
    if (codec != null
        && !unchecked
        && !codec.sameLayout(RecordCodec.of(array.type.component(), type))) {
      refuse(
          "the "
              + array
              + " is not laid out as "
              + type
              + "; allocate it with that layout, which Parameter.type() gives");
    }
    return region;
  }

  private void image(int index, Parameter parameter, DeviceImage image) {
    Region region = image.region();
    checkDevice(image.device());
    if (!image.shape().typeName.equals(parameter.type().name())) {
      refuse(
          "an "
              + image.shape()
              + " does not match "
              + parameter
              + "; allocate it with another Shape");
    }
    Access access = parameter.isReadOnly() ? Access.IN : Access.IN_OUT;
    for (Operand other : operands) {
      if (other.region.overlaps(region) && (access.writes() || other.access.writes())) {
        refuse(
            "the image is also "
                + nameOf(other)
                + ", and a kernel cannot write an image that it is given twice; use two");
      }
    }
    operand(index, region, access, 1);
  }

  private void memory(
      int index, Parameter parameter, Region region, Access access, boolean unchecked) {
    long stride = Math.max(1, parameter.type().size());
    if (access.writes() && region.isReadOnly()) {
      refuse(
          "it is read-only, and the kernel may write it; declare the parameter const, or mark it"
              + " @In");
    }
    if (!unchecked && region.bytes % stride != 0) {
      refuse(
          "its "
              + region.bytes
              + " bytes are no whole number of "
              + parameter.type()
              + ", which has "
              + stride);
    }
    if (region.bytes > device.maxAllocation()) {
      refuse(
          "its "
              + region.bytes
              + " bytes are more than the "
              + device.maxAllocation()
              + " that "
              + device.name()
              + " allocates in one piece; split the data");
    }
    if (parameter.space() == Parameter.Space.CONSTANT && region.bytes > device.constantMemory()) {
      refuse(
          "its "
              + region.bytes
              + " bytes are more than the "
              + device.constantMemory()
              + " of constant memory on "
              + device.name()
              + "; declare it global const");
    }
    operand(index, region, access, stride);
  }

  private void operand(int index, Region region, Access access, long stride) {
    int same = -1;
    for (int at = 0; at < operands.size(); at++) {
      Operand other = operands.get(at);
      if (other.region.isSameAs(region)) {
        same = at;
      } else if (other.region.overlaps(region) && (access.writes() || other.access.writes())) {
        refuse(
            "it overlaps part of " + nameOf(other) + ", or is laid out differently, and one of them is written; pass the same memory twice with offsets, or"
                + " separate memory");
      }
    }
    if (same < 0) {
      operands.add(new Operand(region, access, index, stride));
    } else {
      Operand known = operands.get(same);
      // A read-only view of memory that is also written cannot take the results.
      Region writable = known.region.isReadOnly() ? region : known.region;
      operands.set(
          same, new Operand(writable, known.access.and(access), known.argument, known.stride));
    }
    command.operandArgument(same < 0 ? operands.size() - 1 : same);
  }

  private String nameOf(Operand operand) {
    return "'" + entry.signature().parameters().get(operand.argument).name() + "'";
  }

  private void checkDevice(Device other) {
    if (!other.equals(device)) {
      refuse(
          "it is on the device "
              + other
              + ", and the call runs on "
              + device
              + "; allocate it there");
    }
  }

  private static void refuse(@Nullable String fault) {
    if (fault != null) {
      throw new IllegalArgumentException(fault);
    }
  }
}
