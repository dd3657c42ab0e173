package io.kernelbind;

import io.kernelbind.internal.Values;
import java.util.List;
import java.util.Objects;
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
  }

  /** A member of a struct. An immutable value that needs no closing; any thread may use it. */
  public static final class Field {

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

  static {
    Values.install(new ValueFactory());
  }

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
