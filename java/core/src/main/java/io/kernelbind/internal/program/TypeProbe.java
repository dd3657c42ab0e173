package io.kernelbind.internal.program;

import static java.util.stream.Collectors.joining;

import io.kernelbind.DataType;
import io.kernelbind.DataType.Field;
import io.kernelbind.DataType.Scalar;
import io.kernelbind.internal.Types;
import io.kernelbind.internal.lifetime.DeviceContext;
import io.kernelbind.internal.source.Declarations.Body;
import io.kernelbind.internal.source.Declarations.Member;
import io.kernelbind.internal.source.Declarations.Shape;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * Asks the compiler what types are and how it lays them out. All the questions go into one probe,
 * so each gives a supplier that may be read after {@link #run}. For one thread.
 */
public final class TypeProbe {
  private static final int LANE_CODES = 32;

  /** A few lines of structs within structs can have more fields, all told, than memory holds. */
  private static final int MAX_FIELDS = 1 << 18;

  /** Defines a macro that gives a number for each scalar and vector type, and 0 for the rest. */
  private static final String CLASSIFIER = classifier();

  private final StringBuilder questions = new StringBuilder(CLASSIFIER);
  private final Map<Body, Supplier<DataType>> structs = new HashMap<>();
  private final Map<Body, Long> fieldCounts = new HashMap<>();
  private ByteBuffer answers = ByteBuffer.allocate(0);
  private int count;
  private int depth;

  /** Asks about the type of an expression, which is never evaluated. */
  Supplier<DataType> typeOf(String value, Shape shape, String name) {
    if (shape.rank() > 0) {
      String first = value + "[0]".repeat(shape.rank());
      Supplier<DataType> element = typeOf(first, shape.element(), name);
      LongSupplier size = ask("sizeof(" + value + ")");
      return () -> Types.row(element.get(), length(size, element.get()));
    }
    Body body = shape.body();
    if (body == null) {
      return leaf(value, shape.pointee() == null ? name : shape.base());
    }
    String own = body.name.isEmpty() ? name : body.name;
    if (!body.defined) {
      return () -> Types.opaque(own, 0, 1);
    }
    if (body.union
        || !body.understood
        || depth >= Types.MAX_NESTING
        || fieldCount(body, 0) > MAX_FIELDS) {
      return leaf(value, own);
    }
    Supplier<DataType> struct = structs.get(body);
    if (struct == null) {
      depth++;
      struct = struct(value, body, own);
      depth--;
      structs.put(body, struct);
    }
    return struct;
  }

  /** Asks only for the alignment of a type whose size is not fixed, so that any array will do. */
  Supplier<DataType> openEnded(String value, String name) {
    LongSupplier alignment = alignmentOf(value);
    return () -> Types.opaque(name, 0, (int) alignment.getAsLong());
  }

  void run(DeviceContext device, String options, String source) {
    if (count > 0) {
      answers = Probes.run(device, options, source, questions.toString(), count * Long.BYTES);
    }
  }

  private long fieldCount(Body body, int level) {
    Long known = fieldCounts.get(body);
    if (known != null) {
      return known;
    }
    long total = body.members.size();
    for (Member member : body.members) {
      Body inner = member.shape().body();
      if (inner != null && level < Types.MAX_NESTING) {
        total = Math.min(MAX_FIELDS + 1, total + fieldCount(inner, level + 1));
      }
    }
    fieldCounts.put(body, total);
    return total;
  }

  /** Asks about a type as a whole, and about nothing inside it. */
  Supplier<DataType> leaf(String value, String name) {
    Supplier<Optional<DataType>> numeric = numeric(value);
    LongSupplier size = ask("sizeof(" + value + ")");
    LongSupplier alignment = alignmentOf(value);
    return () ->
        numeric
            .get()
            .orElseGet(() -> Types.opaque(name, size.getAsLong(), (int) alignment.getAsLong()));
  }

  /**
   * Asks which scalar or vector a type or an expression is, if any. No type fails this question.
   */
  @SuppressWarnings("EnumOrdinal") // The probe's source is written from the same order.
  Supplier<Optional<DataType>> numeric(String value) {
    LongSupplier code = ask("kernelbind_code(__typeof__(" + value + "))");
    return () ->
        Optional.of((int) code.getAsLong())
            .filter(known -> known != 0)
            .map(known -> Types.of(Scalar.values()[known / LANE_CODES], known % LANE_CODES));
  }

  private Supplier<DataType> struct(String value, Body body, String name) {
    LongSupplier size = ask("sizeof(" + value + ")");
    LongSupplier alignment = alignmentOf(value);
    List<Supplier<Field>> asked = fields(value, body);
    return () -> {
      List<Field> fields =
          asked.stream().map(Supplier::get).filter(field -> Types.size(field) > 0).toList();
      return Types.struct(
          TypeNames.unmangled(name), size.getAsLong(), (int) alignment.getAsLong(), fields);
    };
  }

  private List<Supplier<Field>> fields(String value, Body body) {
    List<Supplier<Field>> fields = new ArrayList<>();
    for (Member member : body.members) {
      if (member.shape().unsized()) {
        continue; // It takes no room, and has no size to ask for.
      }
      Body inner = member.shape().body();
      if (!member.name().isEmpty() || inner == null) {
        fields.add(field(value, member));
      } else if (!inner.union) {
        fields.addAll(fields(value, inner));
      } else {
        List<Supplier<Field>> choices = fields(value, inner);
        fields.add(() -> overlay(choices.stream().map(Supplier::get).toList()));
      }
    }
    return fields;
  }

  private Supplier<Field> field(String owner, Member member) {
    String name = TypeNames.unmangled(member.name());
    String value = owner + "." + member.name();
    int rank = member.shape().rank();
    Supplier<DataType> element = typeOf(value + "[0]".repeat(rank), member.shape().element(), name);
    LongSupplier size = ask("sizeof(" + value + ")");
    LongSupplier offset =
        ask("__builtin_offsetof(__typeof__(" + owner + "), " + member.name() + ")");
    return () -> {
      DataType type = size.getAsLong() == 0 ? Types.opaque(name, 0, 1) : element.get();
      return new Field(name, type, offset.getAsLong(), rank == 0 ? 0 : length(size, type));
    };
  }

  /** An anonymous union as one field, named after its first member. */
  private static Field overlay(List<Field> choices) {
    long start = choices.stream().mapToLong(Field::offset).min().orElse(0);
    long end =
        choices.stream().mapToLong(field -> field.offset() + Types.size(field)).max().orElse(0);
    String name = choices.isEmpty() ? "" : choices.get(0).name();
    return new Field(name, Types.opaque("union", end - start, 1), start, 0);
  }

  private static int length(LongSupplier size, DataType element) {
    return (int) Math.min(Integer.MAX_VALUE, size.getAsLong() / Math.max(1, element.size()));
  }

  private LongSupplier alignmentOf(String value) {
    return ask("__alignof__(__typeof__(" + value + "))");
  }

  private LongSupplier ask(String expression) {
    int index = count++;
    questions.append(Probes.OUT + "[" + index + "] = " + expression + ";\n");
    return () -> answers.getLong(index * Long.BYTES);
  }

  private static String classifier() {
    String always =
        Arrays.stream(Scalar.values())
            .filter(scalar -> scalar != Scalar.HALF && scalar != Scalar.DOUBLE)
            .map(scalar -> tests(scalar, scalar != Scalar.BOOL))
            .collect(joining());
    return """
    #ifdef cl_khr_fp16
    #define kernelbind_half(T) %s
    #else
    #define kernelbind_half(T) %s
    #endif
    #ifdef cl_khr_fp64
    #define kernelbind_double(T) %s
    #else
    #define kernelbind_double(T)
    #endif
    #define kernelbind_code(T) (%s kernelbind_half(T) kernelbind_double(T) 0)
    """
        .formatted(
            tests(Scalar.HALF, true),
            tests(Scalar.HALF, false),
            tests(Scalar.DOUBLE, true),
            always);
  }

  @SuppressWarnings("EnumOrdinal") // The code never leaves this class.
  private static String tests(Scalar scalar, boolean vectors) {
    return (vectors ? IntStream.of(1, 2, 3, 4, 8, 16) : IntStream.of(1))
        .mapToObj(
            lanes ->
                "__builtin_types_compatible_p(T, %s) ? %s : "
                    .formatted(Types.of(scalar, lanes), scalar.ordinal() * LANE_CODES + lanes))
        .collect(joining());
  }
}
