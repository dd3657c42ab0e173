package io.kernelbind.internal.program;

import static io.kernelbind.internal.Checks.unbuildable;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.kernelbind.BuildException;
import io.kernelbind.DataType;
import io.kernelbind.DataType.Field;
import io.kernelbind.DataType.Kind;
import io.kernelbind.DataType.Scalar;
import io.kernelbind.Parameter;
import io.kernelbind.internal.Types;
import io.kernelbind.internal.source.MagicNumbers;
import java.io.ByteArrayOutputStream;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.zip.CRC32;

/**
 * A precompiled module, in the format that docs/formats.md describes. Every release must go on
 * reading every earlier version.
 *
 * @param source the whole text, or empty
 * @param java the name of the class whose methods are the kernels, or empty
 */
record ModuleFile(String options, String source, String java, List<Build> builds) {
  static final int MAX_SIZE = 256 << 20;

  private static final int VERSION = 2;
  private static final int HEADER = Long.BYTES + 2 * Integer.BYTES;

  /** All that must be the same for a binary to be given to a driver. */
  record Target(String platform, String device, String version, String driver) {
    @Override
    public String toString() {
      return device + " (" + platform + ", " + version + ", driver " + driver + ")";
    }
  }

  /** {@code digest} is that of the C which a class was translated to, or empty. */
  @SuppressWarnings("ArrayRecordComponent") // Never changed or compared.
  record Build(
      Target target, int alignment, List<Signature> signatures, byte[] binary, String digest) {}

  static ModuleFile read(String name, byte[] bytes) {
    if (!MagicNumbers.isModule(bytes)) {
      throw unbuildable(
          "%s is not a Kernelbind module, or was copied as text. Write one with"
              + " Program.writeModule, and keep it out of resource filtering.",
          name);
    }
    if (bytes.length < HEADER + Integer.BYTES) {
      throw damaged(name, "it ends inside its header");
    }
    ByteBuffer in = ByteBuffer.wrap(bytes).position(Long.BYTES);
    int version = in.getInt();
    int length = in.getInt();
    if (length != bytes.length) {
      throw damaged(name, "it has " + bytes.length + " bytes, not " + (length & 0xFFFFFFFFL));
    }
    int end = length - Integer.BYTES;
    if (in.getInt(end) != checksum(bytes, end)) {
      throw damaged(name, "its checksum is wrong");
    }
    if (version < 1 || version > VERSION) {
      throw unbuildable(
          "The module %s has format version %s, and this release reads 1 to %s. Upgrade"
              + " Kernelbind.",
          name, Integer.toUnsignedString(version), VERSION);
    }
    try {
      return new Reader(in.limit(end), version).module();
    } catch (BufferUnderflowException | IllegalArgumentException e) {
      throw damaged(name, "its content does not follow the format");
    }
  }

  byte[] toBytes() {
    Writer writer = new Writer();
    writer.module(this);
    int length = HEADER + writer.out.size() + Integer.BYTES;
    if (length > MAX_SIZE) {
      throw unbuildable(
          "The module would be larger than the limit of %s MiB. Write one for each device.",
          MAX_SIZE >> 20);
    }
    byte[] bytes = new byte[length];
    ByteBuffer out = ByteBuffer.wrap(bytes);
    out.putLong(MagicNumbers.MODULE).putInt(VERSION).putInt(length).put(writer.out.toByteArray());
    out.putInt(checksum(bytes, out.position()));
    return bytes;
  }

  private static int checksum(byte[] bytes, int length) {
    CRC32 crc = new CRC32();
    crc.update(bytes, 0, length);
    return (int) crc.getValue();
  }

  private static BuildException damaged(String name, String why) {
    return unbuildable("The module %s is damaged: %s. Write it again.", name, why);
  }

  private static final class Writer {
    final ByteArrayOutputStream out = new ByteArrayOutputStream();

    void module(ModuleFile module) {
      text(module.options());
      text(module.source());
      text(module.java());
      list(module.builds(), this::build);
    }

    private void build(Build build) {
      text(build.target().platform());
      text(build.target().device());
      text(build.target().version());
      text(build.target().driver());
      number(build.alignment());
      list(build.signatures(), this::signature);
      bytes(build.binary());
      text(build.digest());
    }

    private void signature(Signature signature) {
      text(signature.name());
      list(signature.parameters(), this::parameter);
      number(signature.dimensions().getAsInt());
    }

    private void parameter(Parameter parameter) {
      text(parameter.name());
      text(parameter.typeName());
      text(parameter.space().name());
      number((parameter.isReadOnly() ? 1 : 0) | (parameter.isWriteOnly() ? 2 : 0));
      // The format has no room for such a size, and the other kernels should not suffer for it.
      type(parameter.type().size() > Integer.MAX_VALUE ? Types.UNDESCRIBED : parameter.type());
    }

    private void type(DataType type) {
      text(type.kind().name());
      text(type.name());
      text(Types.isNumeric(type) ? type.scalar().name() : "");
      number(type.lanes());
      number(Math.toIntExact(type.size()));
      number(type.alignment());
      list(type.fields(), this::field);
    }

    private void field(Field field) {
      text(field.name());
      type(field.type());
      number(Math.toIntExact(field.offset()));
      number(field.isArray() ? field.length() : 0);
    }

    private <T> void list(List<T> items, Consumer<T> writer) {
      number(items.size());
      items.forEach(writer);
    }

    private void text(String text) {
      bytes(text.getBytes(UTF_8));
    }

    private void bytes(byte[] bytes) {
      number(bytes.length);
      out.writeBytes(bytes);
    }

    private void number(int number) {
      for (int shift = 24; shift >= 0; shift -= 8) {
        out.write(number >>> shift);
      }
    }
  }

  private record Reader(ByteBuffer in, int version) {
    ModuleFile module() {
      ModuleFile module =
          new ModuleFile(text(), text(), version == 1 ? "" : text(), list(this::build));
      require(!in.hasRemaining() && module.options().indexOf(0) < 0);
      return module;
    }

    private Build build() {
      Target target = new Target(text(), text(), text(), text());
      Build build =
          new Build(
              target, alignment(), list(this::signature), bytes(), version == 1 ? "" : text());
      require(build.binary().length > 0);
      return build;
    }

    private Signature signature() {
      return new Signature(
          text(),
          list(this::parameter),
          new Dimensions.Known(version == 1 ? Dimensions.ALL : number()));
    }

    private Parameter parameter() {
      String name = text();
      String typeName = text();
      Parameter.Space space = Parameter.Space.valueOf(text());
      int access = number();
      require(access <= 2);
      return new Parameter(name, typeName, space, access == 1, access == 2, type(0));
    }

    private DataType type(int depth) {
      require(depth <= 2 * Types.MAX_NESTING);
      Kind kind = Kind.valueOf(text());
      String name = text();
      String lane = text();
      Scalar scalar = lane.isEmpty() ? null : Scalar.valueOf(lane);
      int lanes = number();
      int size = number();
      int alignment = alignment();
      List<Field> fields = list(() -> new Field(text(), type(depth + 1), number(), number()));
      require((scalar != null) == (kind == Kind.SCALAR || kind == Kind.VECTOR));
      require(lanes > 0 && (scalar == null || (long) lanes * scalar.size() <= size));
      require(kind == Kind.STRUCT || fields.isEmpty());
      long end = 0;
      for (Field field : fields) {
        require(field.offset() >= end && Types.size(field) > 0);
        end = field.offset() + Types.size(field);
      }
      require(end <= size);
      DataType type = new DataType(kind, name, scalar, lanes, size, alignment, fields);
      // Only a row, such as float[9], has as many lanes as its author likes.
      boolean row = kind == Kind.VECTOR && name.endsWith("]");
      require(scalar == null || row || type.equals(Types.builtIn(name)));
      return type;
    }

    private <T> List<T> list(Supplier<T> reader) {
      List<T> items = new ArrayList<>();
      for (int count = number(); count > 0; count--) {
        items.add(reader.get());
      }
      return List.copyOf(items);
    }

    private String text() {
      return new String(bytes(), UTF_8);
    }

    private byte[] bytes() {
      int length = number();
      require(length <= in.remaining());
      byte[] bytes = new byte[length];
      in.get(bytes);
      return bytes;
    }

    private int alignment() {
      int alignment = number();
      require(Integer.bitCount(alignment) == 1);
      return alignment;
    }

    private int number() {
      int number = in.getInt();
      require(number >= 0);
      return number;
    }

    private static void require(boolean condition) {
      if (!condition) {
        throw new IllegalArgumentException();
      }
    }
  }
}
