package io.kernelbind.internal;

import io.kernelbind.DataType;
import io.kernelbind.DataType.Field;
import io.kernelbind.DataType.Kind;
import io.kernelbind.DataType.Scalar;
import io.kernelbind.Parameter;
import io.kernelbind.Parameter.Doubt;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Makes {@link DataType}s, and answers the questions about them that users have no need of. */
public final class Types {
  /** How deep structs may lie inside one another. */
  public static final int MAX_NESTING = 64;

  /** A record may leave out a last field of this name. */
  public static final String PADDING = "padding";

  /** Stands for a type that the compiler would not describe. Modules hold it by this name. */
  public static final DataType UNDESCRIBED = opaque("<undescribed>", 0, 1);

  /** Stands for a pipe, whatever flows through it. Modules hold it by this name. */
  public static final DataType PIPE = opaque("<pipe>", 0, 1);

  /** Stands for an object that a kernel in Java takes. Its parameter has the name of its class. */
  public static final DataType OBJECT = opaque("<object>", 0, 1);

  private static final Pattern NUMERIC =
      Pattern.compile("(bool|u?(?:char|short|int|long)|half|float|double)(2|3|4|8|16)?");
  private static final Pattern IMAGE =
      Pattern.compile("image[123]d(_array|_buffer)?(_msaa)?(_depth)?_t");

  private Types() {}

  /** A scalar if it has one lane, else a vector. */
  public static DataType of(Scalar scalar, int lanes) {
    int size = scalar.size() * (lanes == 3 ? 4 : lanes);
    Kind kind = lanes == 1 ? Kind.SCALAR : Kind.VECTOR;
    String name = spelling(scalar) + (lanes == 1 ? "" : lanes);
    return new DataType(kind, name, scalar, lanes, size, size, List.of());
  }

  /** The type that holds a Java primitive. */
  public static DataType of(Class<?> primitive) {
    Scalar found = Scalar.USHORT;
    for (Scalar scalar :
        List.of(
            Scalar.BOOL,
            Scalar.CHAR,
            Scalar.SHORT,
            Scalar.INT,
            Scalar.LONG,
            Scalar.FLOAT,
            Scalar.DOUBLE)) {
      found = scalar.javaType() == primitive ? scalar : found;
    }
    return of(found, 1);
  }

  public static DataType struct(String name, long size, int alignment, List<Field> fields) {
    return new DataType(Kind.STRUCT, name, null, 1, size, alignment, fields);
  }

  public static DataType opaque(String name, long size, int alignment) {
    return new DataType(Kind.OPAQUE, name, null, 1, size, alignment, List.of());
  }

  /** What a pointer to an array points to. */
  public static DataType row(DataType element, int length) {
    String name = element.name() + "[" + length + "]";
    long size = element.size() * length;
    if (!isNumeric(element)) {
      Field all = new Field("elements", element, 0, length);
      return struct(name, size, element.alignment(), List.of(all));
    }
    int lanes = Math.toIntExact(size / element.scalar().size());
    return new DataType(
        Kind.VECTOR, name, element.scalar(), lanes, size, element.alignment(), List.of());
  }

  /** The type that the language gives this name, or null. */
  public static @Nullable DataType builtIn(String name) {
    Matcher numeric = NUMERIC.matcher(name);
    if (numeric.matches()) {
      int lanes = numeric.group(2) == null ? 1 : Integer.parseInt(numeric.group(2));
      Scalar scalar = Scalar.valueOf(numeric.group(1).toUpperCase(Locale.ROOT));
      return scalar == Scalar.BOOL && lanes > 1 ? null : of(scalar, lanes);
    }
    if (IMAGE.matcher(name).matches() || name.equals("sampler_t")) {
      Kind kind = name.equals("sampler_t") ? Kind.SAMPLER : Kind.IMAGE;
      return new DataType(kind, name, null, 1, 0, 1, List.of());
    }
    return switch (name) {
      case "void" -> opaque(name, 0, 1);
      case "signed char" -> of(Scalar.CHAR, 1);
      case "unsigned char" -> of(Scalar.UCHAR, 1);
      case "unsigned short" -> of(Scalar.USHORT, 1);
      case "unsigned", "unsigned int", "atomic_uint" -> of(Scalar.UINT, 1);
      case "unsigned long", "atomic_ulong" -> of(Scalar.ULONG, 1);
      case "atomic_int", "atomic_flag" -> of(Scalar.INT, 1);
      case "atomic_long" -> of(Scalar.LONG, 1);
      case "atomic_float" -> of(Scalar.FLOAT, 1);
      case "atomic_double" -> of(Scalar.DOUBLE, 1);
      default -> null;
    };
  }

  /** The same parameter with another type. */
  public static Parameter with(Parameter old, DataType type, Doubt doubt) {
    return new Parameter(
        old.name(), old.typeName(), old.space(), old.isReadOnly(), old.isWriteOnly(), type, doubt);
  }

  /** The name in OpenCL C. */
  public static String spelling(Scalar scalar) {
    return scalar.name().toLowerCase(Locale.ROOT);
  }

  /** Whether a Java primitive may stand for a scalar. */
  public static boolean accepts(Scalar scalar, Class<?> primitive) {
    return switch (scalar.size()) {
      case 1 -> primitive == byte.class || primitive == boolean.class;
      case 2 -> primitive == short.class || primitive == char.class;
      default -> primitive == scalar.javaType();
    };
  }

  public static boolean isNumeric(DataType type) {
    return type.kind() == Kind.SCALAR || type.kind() == Kind.VECTOR;
  }

  /** Whether it holds a number of more than one byte, as far as that is known. */
  public static boolean hasByteOrder(DataType type) {
    if (isNumeric(type)) {
      return type.scalar().size() > 1;
    }
    return type.fields().isEmpty()
        ? type.alignment() > 1
        : type.fields().stream().anyMatch(field -> hasByteOrder(field.type()));
  }

  /** Whether a type is, or has inside it, the given scalar. */
  public static boolean contains(DataType type, Scalar wanted) {
    return isNumeric(type)
        ? type.scalar() == wanted
        : type.fields().stream().anyMatch(field -> contains(field.type(), wanted));
  }

  public static long size(Field field) {
    return field.type().size() * field.length();
  }

  public static long roundUp(long offset, int alignment) {
    return (offset + alignment - 1) / alignment * alignment;
  }
}
