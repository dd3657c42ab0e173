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
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;

/** Asks the compiler what types are and how it lays them out. For one thread. */
final class TypeProbe {
  private static final int LANE_CODES = 32;

  /** A few lines of structs within structs can have more fields, all told, than memory holds. */
  private static final int MAX_FIELDS = 1 << 18;

  /** Defines a macro that gives a number for each scalar and vector type, and 0 for the rest. */
  private static final String CLASSIFIER = classifier();

  private final StringBuilder questions = new StringBuilder(CLASSIFIER);
  private final Map<Body, DataType> structs = new HashMap<>();
  private final Map<Body, Long> fieldCounts = new HashMap<>();
  private final LongSupplier answers;
  private int count;
  private int depth;

  private TypeProbe(LongSupplier answers) {
    this.answers = answers;
  }

  /**
   * Puts all of a description's questions into one build. So it runs twice, at first with 0 for
   * every answer, and what it asks must not depend on them.
   */
  static <T> T run(
      DeviceContext device, String options, String source, Function<TypeProbe, T> description) {
    var draft = new TypeProbe(() -> 0);
    T unanswered = description.apply(draft);
    if (draft.count == 0) {
      return unanswered;
    }
    ByteBuffer answers =
        Probes.run(device, options, source, draft.questions.toString(), draft.count * Long.BYTES);
    return description.apply(new TypeProbe(answers::getLong));
  }

  /** Asks about the type of an expression, which is never evaluated. */
  DataType typeOf(String value, Shape shape, String name) {
    if (shape.rank() > 0) {
      DataType element = typeOf(value + "[0]".repeat(shape.rank()), shape.element(), name);
      return Types.row(element, length(sizeOf(value), element));
    }
    Body body = shape.body();
    if (body == null) {
      return leaf(value, shape.pointee() == null ? name : shape.base());
    }
    String own = body.name.isEmpty() ? name : body.name;
    if (!body.defined) {
      return Types.opaque(own, 0, 1);
    }
    if (body.union
        || !body.understood
        || depth >= Types.MAX_NESTING
        || fieldCount(body, 0) > MAX_FIELDS) {
      return leaf(value, own);
    }
    DataType struct = structs.get(body);
    if (struct == null) {
      depth++;
      struct = struct(value, body, own);
      depth--;
      structs.put(body, struct);
    }
    return struct;
  }

  /** Asks only for the alignment of a type whose size is not fixed, so that any array will do. */
  DataType openEnded(String value, String name) {
    return Types.opaque(name, 0, alignmentOf(value));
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
  @SuppressWarnings("EnumOrdinal") // The probe's source is written from the same order.
  DataType leaf(String value, String name) {
    int code = (int) ask("kernelbind_code(__typeof__(" + value + "))");
    DataType opaque = Types.opaque(name, sizeOf(value), alignmentOf(value));
    return code == 0 ? opaque : Types.of(Scalar.values()[code / LANE_CODES], code % LANE_CODES);
  }

  private DataType struct(String value, Body body, String name) {
    List<Field> fields =
        fields(value, body).stream().filter(field -> Types.size(field) > 0).toList();
    return Types.struct(TypeNames.unmangled(name), sizeOf(value), alignmentOf(value), fields);
  }

  private List<Field> fields(String value, Body body) {
    List<Field> fields = new ArrayList<>();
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
        fields.add(overlay(fields(value, inner)));
      }
    }
    return fields;
  }

  private Field field(String owner, Member member) {
    String name = TypeNames.unmangled(member.name());
    String value = owner + "." + member.name();
    int rank = member.shape().rank();
    DataType element = typeOf(value + "[0]".repeat(rank), member.shape().element(), name);
    long size = sizeOf(value);
    long offset = ask("__builtin_offsetof(__typeof__(" + owner + "), " + member.name() + ")");
    DataType type = size == 0 ? Types.opaque(name, 0, 1) : element;
    return new Field(name, type, offset, rank == 0 ? 0 : length(size, type));
  }

  /** An anonymous union as one field, named after its first member. */
  private static Field overlay(List<Field> choices) {
    long start = choices.stream().mapToLong(Field::offset).min().orElse(0);
    long end =
        choices.stream().mapToLong(field -> field.offset() + Types.size(field)).max().orElse(0);
    String name = choices.isEmpty() ? "" : choices.get(0).name();
    return new Field(name, Types.opaque("union", end - start, 1), start, 0);
  }

  private static int length(long size, DataType element) {
    return (int) Math.min(Integer.MAX_VALUE, size / Math.max(1, element.size()));
  }

  private long sizeOf(String value) {
    return ask("sizeof(" + value + ")");
  }

  private int alignmentOf(String value) {
    return (int) ask("__alignof__(__typeof__(" + value + "))");
  }

  private long ask(String expression) {
    questions.append(Probes.OUT + "[" + count++ + "] = " + expression + ";\n");
    return answers.getAsLong();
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
