package io.kernelbind.internal.program;

import static io.kernelbind.internal.Checks.unbuildable;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.kernelbind.DataType;
import io.kernelbind.DataType.Field;
import io.kernelbind.DataType.Scalar;
import io.kernelbind.Parameter;
import io.kernelbind.Parameter.Doubt;
import io.kernelbind.Parameter.Space;
import io.kernelbind.internal.Types;
import io.kernelbind.internal.source.MagicNumbers;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads the signatures of the kernels in SPIR-V, which not every driver reports. It checks how the
 * instructions are framed, but is no validator of what they do.
 */
final class SpirvModule {
  private static final int HEADER_WORDS = 5;
  private static final int MAX_FIELDS = 1 << 16;

  private static final int OP_NAME = 5;
  private static final int OP_MEMBER_NAME = 6;
  private static final int OP_STRING = 7;
  private static final int OP_MEMORY_MODEL = 14;
  private static final int OP_ENTRY_POINT = 15;
  private static final int OP_TYPE_VOID = 19;
  private static final int OP_TYPE_INT = 21;
  private static final int OP_TYPE_FLOAT = 22;
  private static final int OP_TYPE_VECTOR = 23;
  private static final int OP_TYPE_IMAGE = 25;
  private static final int OP_TYPE_SAMPLER = 26;
  private static final int OP_TYPE_ARRAY = 28;
  private static final int OP_TYPE_RUNTIME_ARRAY = 29;
  private static final int OP_TYPE_STRUCT = 30;
  private static final int OP_TYPE_POINTER = 32;
  private static final int OP_TYPE_PIPE = 38;
  private static final int OP_CONSTANT = 43;
  private static final int OP_FUNCTION = 54;
  private static final int OP_FUNCTION_PARAMETER = 55;
  private static final int OP_FUNCTION_END = 56;
  private static final int OP_FUNCTION_CALL = 57;
  private static final int OP_DECORATE = 71;
  private static final int OP_GROUP_DECORATE = 74;
  private static final int OP_BITCAST = 124;

  private static final int MODEL_KERNEL = 6;
  private static final int PHYSICAL_64 = 2;
  private static final int STORAGE_CONSTANT = 0;
  private static final int STORAGE_LOCAL = 4;
  private static final int STORAGE_GLOBAL = 5;
  private static final int DECORATION_PACKED = 10;
  private static final int DECORATION_ATTRIBUTE = 38;
  private static final int ATTRIBUTE_NO_WRITE = 6;

  private record Instruction(int op, IntBuffer operands) {
    int get(int index) {
      return operands.get(index);
    }

    int count() {
      return operands.limit();
    }

    String text(int from) {
      ByteArrayOutputStream text = new ByteArrayOutputStream();
      for (int i = 0; ; i++) {
        int next = (get(from + i / 4) >>> (8 * (i % 4))) & 0xFF;
        if (next == 0) {
          return text.toString(UTF_8);
        }
        text.write(next);
      }
    }
  }

  private final IntBuffer words;
  private final Map<Integer, Instruction> definitions = new HashMap<>();
  private final Map<Integer, String> names = new HashMap<>();
  private final Map<List<Integer>, String> memberNames = new HashMap<>();
  private final Map<String, Integer> kernels = new LinkedHashMap<>();
  private final Map<Integer, List<Instruction>> functions = new HashMap<>();
  private final Set<Integer> packed = new HashSet<>();
  private final Set<Integer> unwritten = new HashSet<>();
  private final List<String> strings = new ArrayList<>();
  private final List<Signature> signatures = new ArrayList<>();
  private final Map<Integer, DataType> described = new HashMap<>();
  private int pointerSize = Long.BYTES;
  private int fieldCount;
  private boolean usesDouble;
  private boolean castsLocalPointers;

  private SpirvModule(IntBuffer words) {
    this.words = words;
  }

  static SpirvModule read(String name, byte[] bytes) {
    if (!MagicNumbers.isSpirv(bytes)) {
      throw unbuildable("%s is not binary SPIR-V: it has no magic number.", name);
    }
    ByteBuffer in = ByteBuffer.wrap(bytes);
    in.order(in.getInt(0) == MagicNumbers.SPIRV ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
    SpirvModule module = new SpirvModule(in.asIntBuffer());
    try {
      require(bytes.length % Integer.BYTES == 0);
      module.scan();
      module.kernels.forEach(module::addSignature);
    } catch (IndexOutOfBoundsException | IllegalArgumentException e) {
      throw unbuildable("%s is damaged or incomplete SPIR-V. Compile it again.", name);
    }
    if (module.kernels.isEmpty()) {
      throw unbuildable(
          "%s has no OpenCL kernel. SPIR-V for Vulkan or OpenGL cannot run here.", name);
    }
    return module;
  }

  List<Signature> signatures() {
    return List.copyOf(signatures);
  }

  boolean usesDouble() {
    return usesDouble;
  }

  /** The module in this machine's byte order, which is the only one that drivers take. */
  byte[] code() {
    byte[] code = new byte[words.limit() * Integer.BYTES];
    ByteBuffer.wrap(code).order(ByteOrder.nativeOrder()).asIntBuffer().put(words.duplicate());
    return code;
  }

  private void scan() {
    List<Instruction> parameters = null;
    Set<Integer> called = new HashSet<>();
    int at = HEADER_WORDS;
    while (at < words.limit()) {
      int length = words.get(at) >>> 16;
      Instruction next = new Instruction(words.get(at) & 0xFFFF, words.slice(at + 1, length - 1));
      at += length;
      switch (next.op()) {
        case OP_FUNCTION -> {
          parameters = new ArrayList<>();
          functions.put(next.get(1), parameters);
        }
        case OP_FUNCTION_PARAMETER -> present(parameters).add(next);
        case OP_FUNCTION_CALL -> called.add(next.get(2));
        case OP_FUNCTION_END -> parameters = null;
        default -> note(next);
      }
    }
    require(at == words.limit() && parameters == null && functions.keySet().containsAll(called));
  }

  private void note(Instruction next) {
    switch (next.op()) {
      case OP_NAME -> names.put(next.get(0), next.text(1));
      case OP_MEMBER_NAME -> memberNames.put(List.of(next.get(0), next.get(1)), next.text(2));
      case OP_STRING -> strings.add(next.text(1));
      case OP_MEMORY_MODEL -> pointerSize = next.get(0) == PHYSICAL_64 ? 8 : 4;
      case OP_CONSTANT -> definitions.put(next.get(1), next);
      case OP_BITCAST -> {
        Instruction result = definitions.get(next.get(0));
        castsLocalPointers |=
            result != null && result.op() == OP_TYPE_POINTER && result.get(1) == STORAGE_LOCAL;
      }
      case OP_ENTRY_POINT -> {
        if (next.get(0) == MODEL_KERNEL) {
          kernels.put(next.text(2), next.get(1));
        }
      }
      case OP_DECORATE -> {
        if (next.get(1) == DECORATION_PACKED) {
          packed.add(next.get(0));
        } else if (next.get(1) == DECORATION_ATTRIBUTE && next.get(2) == ATTRIBUTE_NO_WRITE) {
          unwritten.add(next.get(0));
        }
      }
      case OP_GROUP_DECORATE -> {
        for (Set<Integer> marked : List.of(packed, unwritten)) {
          for (int i = 1; i < next.count() && marked.contains(next.get(0)); i++) {
            marked.add(next.get(i));
          }
        }
      }
      default -> {
        if (next.op() >= OP_TYPE_VOID && next.op() <= OP_TYPE_PIPE) {
          definitions.put(next.get(0), next);
          usesDouble |= next.op() == OP_TYPE_FLOAT && next.get(1) == Double.SIZE;
        }
      }
    }
  }

  private void addSignature(String kernel, int function) {
    List<String> declared = listed("kernel_arg_type." + kernel + ".");
    List<String> qualifiers = listed("kernel_arg_type_qual." + kernel + ".");
    List<Parameter> parameters = new ArrayList<>();
    for (Instruction parameter : present(functions.get(function))) {
      int index = parameters.size();
      boolean constant = index < qualifiers.size() && qualifiers.get(index).contains("const");
      parameters.add(
          parameter(
              names.getOrDefault(parameter.get(1), "arg" + index),
              parameter.get(0),
              index < declared.size() ? TypeNames.unqualified(declared.get(index)) : "",
              constant || unwritten.contains(parameter.get(1))));
    }
    signatures.add(new Signature(kernel, parameters));
  }

  /** The LLVM translator can keep the declared types, which tell signed from unsigned. */
  private List<String> listed(String prefix) {
    return strings.stream()
        .filter(text -> text.startsWith(prefix))
        .findFirst()
        .map(text -> List.of(text.substring(prefix.length()).split(",", -1)))
        .orElse(List.of());
  }

  private Parameter parameter(String name, int typeId, String declared, boolean constant) {
    Instruction definition = present(definitions.get(typeId));
    if (definition.op() == OP_TYPE_IMAGE) {
      int access = definition.count() > 8 ? definition.get(8) : 0;
      DataType image = present(Types.builtIn(imageName(definition)));
      return new Parameter(name, image.name(), Space.GLOBAL, access == 0, access == 1, image);
    }
    boolean indirect = definition.op() == OP_TYPE_POINTER;
    // A struct by value comes as a pointer to private memory.
    Space space =
        switch (indirect ? definition.get(1) : -1) {
          case STORAGE_CONSTANT -> Space.CONSTANT;
          case STORAGE_LOCAL -> Space.LOCAL;
          case STORAGE_GLOBAL -> Space.GLOBAL;
          default -> Space.PRIVATE;
        };
    boolean pointer = space != Space.PRIVATE;
    DataType type =
        described.computeIfAbsent(indirect ? definition.get(2) : typeId, this::describe);
    DataType builtIn = Types.builtIn(declared.replace("*", ""));
    // From LLVM 16 on a pointer has no type, and the translator infers one from how it is used.
    boolean guessed = pointer && builtIn == null && Types.isNumeric(type);
    if (builtIn != null && !type.equals(Types.PIPE) && (pointer || builtIn.size() == type.size())) {
      type = builtIn;
    }
    String typeName = declared.isEmpty() ? type.name() + (pointer ? "*" : "") : declared;
    boolean readOnly = space == Space.CONSTANT || (constant && space == Space.GLOBAL);
    Parameter parameter = new Parameter(name, typeName, space, readOnly, false, type);
    if (!guessed) {
      return parameter;
    }
    if (space != Space.LOCAL) {
      return Types.with(parameter, type, Doubt.GUESSED);
    }
    // Local.elements would give too little room for chars that the kernel casts to something wider.
    return type.size() == 1 && castsLocalPointers
        ? Types.with(parameter, Types.opaque("void", 0, 1), Doubt.NONE)
        : parameter;
  }

  /**
   * A type that is valid but beyond a {@link DataType} must not cost the module's other kernels.
   */
  private DataType describe(int id) {
    fieldCount = 0;
    try {
      return type(id, 0);
    } catch (UnsupportedOperationException | ArithmeticException e) {
      return Types.UNDESCRIBED;
    }
  }

  private DataType type(int id, int depth) {
    support(depth <= Types.MAX_NESTING);
    Instruction type = present(definitions.get(id));
    return switch (type.op()) {
      case OP_TYPE_INT -> scalar(type.get(1), Scalar.CHAR, Scalar.SHORT, Scalar.INT, Scalar.LONG);
      case OP_TYPE_FLOAT -> scalar(type.get(1), Scalar.HALF, Scalar.FLOAT, Scalar.DOUBLE);
      case OP_TYPE_VECTOR ->
          present(Types.builtIn(type(type.get(1), depth + 1).name() + type.get(2)));
      case OP_TYPE_ARRAY -> Types.row(type(type.get(1), depth + 1), length(type));
      case OP_TYPE_RUNTIME_ARRAY -> throw new UnsupportedOperationException();
      case OP_TYPE_PIPE -> Types.PIPE;
      case OP_TYPE_STRUCT -> struct(type, depth);
      case OP_TYPE_POINTER -> Types.opaque("pointer", pointerSize, pointerSize);
      case OP_TYPE_SAMPLER -> Objects.requireNonNull(Types.builtIn("sampler_t"));
      case OP_TYPE_IMAGE -> present(Types.builtIn(imageName(type)));
      default -> Types.opaque("void", 0, 1);
    };
  }

  /** The translator spells out any padding that natural alignment does not give. */
  private DataType struct(Instruction struct, int depth) {
    int id = struct.get(0);
    List<Field> fields = new ArrayList<>();
    long end = 0;
    int alignment = 1;
    for (int i = 1; i < struct.count(); i++) {
      support(++fieldCount <= MAX_FIELDS);
      Instruction member = present(definitions.get(struct.get(i)));
      int length = 0;
      for (int rank = 0; member.op() == OP_TYPE_ARRAY; rank++) {
        support(rank < Types.MAX_NESTING);
        length = Math.multiplyExact(Math.max(1, length), length(member));
        member = present(definitions.get(member.get(1)));
      }
      DataType type = type(member.get(0), depth + 1);
      int own = packed.contains(id) ? 1 : type.alignment();
      String name = memberNames.getOrDefault(List.of(id, i - 1), "field" + (i - 1));
      Field field = new Field(name, type, Types.roundUp(end, own), length);
      fields.add(field);
      end = Math.toIntExact(field.offset() + Types.size(field));
      alignment = Math.max(alignment, own);
    }
    String name = names.getOrDefault(id, "struct" + id);
    long size = Types.roundUp(end, alignment);
    markPadding(fields, size, alignment);
    return name.startsWith("union.")
        ? Types.opaque(name.substring("union.".length()), size, alignment)
        : Types.struct(name.replaceFirst("^struct\\.", ""), size, alignment, fields);
  }

  /** Clang fills a struct with a vector in it up with chars, which look like any other member. */
  private static void markPadding(List<Field> fields, long size, int alignment) {
    if (alignment > Long.BYTES && fields.size() > 1) {
      Field last = fields.get(fields.size() - 1);
      if (last.type().size() == 1
          && Types.size(last) < alignment
          && last.offset() + Types.size(last) == size) {
        int length = last.isArray() ? last.length() : 0;
        fields.set(fields.size() - 1, new Field(Types.PADDING, last.type(), last.offset(), length));
      }
    }
  }

  private int length(Instruction array) {
    // A specialisation constant is not among the definitions.
    Instruction constant = definitions.get(array.get(2));
    if (constant == null || constant.op() != OP_CONSTANT || constant.get(2) <= 0) {
      throw new UnsupportedOperationException();
    }
    return constant.get(2);
  }

  private static String imageName(Instruction image) {
    int dimension = image.get(2);
    String shape = dimension == 5 ? "1d_buffer" : (dimension + 1) + "d";
    return "image" + shape + (image.get(4) == 1 ? "_array" : "") + "_t";
  }

  private static DataType scalar(int bits, Scalar... choices) {
    for (Scalar choice : choices) {
      if (choice.size() * Byte.SIZE == bits) {
        return Types.of(choice, 1);
      }
    }
    throw new UnsupportedOperationException();
  }

  private static void support(boolean condition) {
    if (!condition) {
      throw new UnsupportedOperationException();
    }
  }

  private static <T> T present(@Nullable T value) {
    if (value == null) {
      throw new IllegalArgumentException();
    }
    return value;
  }

  private static void require(boolean condition) {
    if (!condition) {
      throw new IllegalArgumentException();
    }
  }
}
