package io.kernelbind;

import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * An OpenCL C type as one device lays it out, with typedefs, enums and macros resolved.
 *
 * <p>An immutable value that needs no closing. Any thread may use it.
 */
public final class DataType {
  /** The sorts of type. */
  public enum Kind {
    /** A number or an enum. */
    SCALAR,
    /** Several lanes of one scalar: {@code float4}, or the rows of a {@code float (*)[9]}. */
    VECTOR,
    STRUCT,
    IMAGE,
    SAMPLER,
    /** Bytes with no known structure: {@code void}, a union, or a pointer inside a struct. */
    OPAQUE
  }

  /** The scalar types of OpenCL C. */
  public enum Scalar {
    BOOL(1, boolean.class),
    CHAR(1, byte.class),
    UCHAR(1, byte.class),
    SHORT(2, short.class),
    USHORT(2, short.class),
    INT(4, int.class),
    UINT(4, int.class),
    LONG(8, long.class),
    ULONG(8, long.class),
    /** Held in Java as the 16 bits of its IEEE 754 form. */
    HALF(2, short.class),
    FLOAT(4, float.class),
    DOUBLE(8, double.class);

    private final int size;
    private final Class<?> javaType;

    Scalar(int size, Class<?> javaType) {
      this.size = size;
      this.javaType = javaType;
    }

    /** The size in bytes. */
    public int size() {
      return size;
    }

    /** The Java primitive that usually stands for this type. */
    public Class<?> javaType() {
      return javaType;
    }

    /** Whether a Java primitive may stand for this type. */
    boolean accepts(Class<?> primitive) {
      return switch (size) {
        case 1 -> primitive == byte.class || primitive == boolean.class;
        case 2 -> primitive == short.class || primitive == char.class;
        default -> primitive == javaType;
      };
    }

    /** The name in OpenCL C. */
    String spelling() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** A member of a struct. An immutable value that needs no closing; any thread may use it. */
  public static final class Field {
    /** A record may leave out a last field of this name. */
    static final String PADDING = "padding";

    private final String name;
    private final DataType type;
    private final long offset;
    private final int length;

    Field(String name, DataType type, long offset, int length) {
      this.name = name;
      this.type = type;
      this.offset = offset;
      this.length = length;
    }

    /** The name in the source. */
    public String name() {
      return name;
    }

    /** The type, or the type of the elements if this is an array. */
    public DataType type() {
      return type;
    }

    /** The distance from the start of the struct, in bytes. */
    public long offset() {
      return offset;
    }

    /** Whether this is an array. */
    public boolean isArray() {
      return length > 0;
    }

    /** The number of elements in all the dimensions of an array together; otherwise 1. */
    public int length() {
      return Math.max(1, length);
    }

    /** The bytes that this takes. */
    long size() {
      return type.size * length();
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Field that
          && name.equals(that.name)
          && type.equals(that.type)
          && offset == that.offset
          && length == that.length;
    }

    @Override
    public int hashCode() {
      return Objects.hash(name, type, offset, length);
    }

    /** Returns the declaration, such as {@code float weights[3]}. */
    @Override
    public String toString() {
      return type + " " + name + (isArray() ? "[" + length + "]" : "");
    }
  }

  /** How deep structs may lie inside one another. */
  static final int MAX_NESTING = 64;

  private static final Pattern NUMERIC =
      Pattern.compile("(bool|u?(?:char|short|int|long)|half|float|double)(2|3|4|8|16)?");
  private static final Pattern IMAGE =
      Pattern.compile("image[123]d(_array|_buffer)?(_msaa)?(_depth)?_t");

  /** Stands for a type that the compiler would not describe. Modules hold it by this name. */
  static final DataType UNDESCRIBED = opaque("<undescribed>", 0, 1);

  /** Stands for a pipe, whatever flows through it. Modules hold it by this name. */
  static final DataType PIPE = opaque("<pipe>", 0, 1);

  private final Kind kind;
  private final String name;
  private final @Nullable Scalar scalar;
  private final int lanes;
  private final long size;
  private final int alignment;
  private final List<Field> fields;

  DataType(
      Kind kind,
      String name,
      @Nullable Scalar scalar,
      int lanes,
      long size,
      int alignment,
      List<Field> fields) {
    this.kind = kind;
    this.name = name;
    this.scalar = scalar;
    this.lanes = lanes;
    this.size = size;
    this.alignment = alignment;
    this.fields = List.copyOf(fields);
  }

  /** A scalar if it has one lane, else a vector. */
  static DataType of(Scalar scalar, int lanes) {
    int size = scalar.size() * (lanes == 3 ? 4 : lanes);
    return lanes == 1
        ? new DataType(Kind.SCALAR, scalar.spelling(), scalar, 1, size, size, List.of())
        : new DataType(
            Kind.VECTOR, scalar.spelling() + lanes, scalar, lanes, size, size, List.of());
  }

  static DataType struct(String name, long size, int alignment, List<Field> fields) {
    return new DataType(Kind.STRUCT, name, null, 1, size, alignment, fields);
  }

  static DataType opaque(String name, long size, int alignment) {
    return new DataType(Kind.OPAQUE, name, null, 1, size, alignment, List.of());
  }

  /** What a pointer to an array points to. */
  static DataType row(DataType element, int length) {
    String name = element.name + "[" + length + "]";
    long size = element.size * length;
    Scalar scalar = element.scalar;
    if (scalar == null) {
      return struct(
          name, size, element.alignment, List.of(new Field("elements", element, 0, length)));
    }
    int lanes = Math.toIntExact(size / scalar.size());
    return new DataType(Kind.VECTOR, name, scalar, lanes, size, element.alignment, List.of());
  }

  /** The type that the language gives this name, or null. */
  static @Nullable DataType builtIn(String name) {
    Matcher numeric = NUMERIC.matcher(name);
    if (numeric.matches()) {
      String lanes = numeric.group(2);
      Scalar scalar = Scalar.valueOf(numeric.group(1).toUpperCase(Locale.ROOT));
      if (lanes == null) {
        return of(scalar, 1);
      }
      return scalar == Scalar.BOOL ? null : of(scalar, Integer.parseInt(lanes));
    }
    if (IMAGE.matcher(name).matches()) {
      return new DataType(Kind.IMAGE, name, null, 1, 0, 1, List.of());
    }
    return switch (name) {
      case "sampler_t" -> new DataType(Kind.SAMPLER, name, null, 1, 0, 1, List.of());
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

  /** The sort of type. */
  public Kind kind() {
    return kind;
  }

  /** The resolved name, such as {@code float4}, {@code Point} or {@code image2d_t}. */
  public String name() {
    return name;
  }

  /**
   * The type of a scalar, or of a vector's lanes.
   *
   * @throws IllegalStateException if this is neither
   */
  public Scalar scalar() {
    if (scalar == null) {
      throw new IllegalStateException(name + " is neither a scalar nor a vector. Check kind().");
    }
    return scalar;
  }

  /** The number of lanes of a vector; otherwise 1. */
  public int lanes() {
    return lanes;
  }

  /** The size in bytes, padding included; 0 for images, samplers and types of unknown size. */
  public long size() {
    return size;
  }

  /** The alignment in bytes. */
  public int alignment() {
    return alignment;
  }

  /** The members of a struct, in order; otherwise none. */
  public List<Field> fields() {
    return fields;
  }

  /** Whether it holds a number of more than one byte, as far as that is known. */
  boolean hasByteOrder() {
    if (isNumeric()) {
      return scalar().size() > 1;
    }
    return fields.isEmpty()
        ? alignment > 1
        : fields.stream().anyMatch(field -> field.type.hasByteOrder());
  }

  /** Whether this is a scalar or a vector. */
  boolean isNumeric() {
    return scalar != null;
  }

  static long roundUp(long offset, int alignment) {
    return (offset + alignment - 1) / alignment * alignment;
  }

  /** Whether this type is, or has inside it, the given scalar. */
  boolean contains(Scalar wanted) {
    return scalar == wanted || fields.stream().anyMatch(field -> field.type.contains(wanted));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof DataType that
        && kind == that.kind
        && name.equals(that.name)
        && scalar == that.scalar
        && lanes == that.lanes
        && size == that.size
        && alignment == that.alignment
        && fields.equals(that.fields);
  }

  @Override
  public int hashCode() {
    return 31 * name.hashCode() + Long.hashCode(size);
  }

  /** Returns the name. */
  @Override
  public String toString() {
    return name;
  }
}
