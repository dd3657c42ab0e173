package io.kernelbind;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An OpenCL C type as one device lays it out, with typedefs, enums and macros resolved.
 *
 * <p>An immutable value that needs no closing. Any thread may use it.
 *
 * <p>A record stands for a struct, with a component for each field. Names may differ, but one that
 * is the name of a field at another position is refused.
 *
 * <ul>
 *   <li>A vector is a record, or a primitive array of its lanes.
 *   <li>An array is one flat array of exactly that many elements, or of all their lanes.
 *   <li>A union or a pointer is a primitive, an array or a record of the same size.
 *   <li>An anonymous struct is one component for each of its fields.
 *   <li>A last field named {@code padding} may be left out.
 * </ul>
 *
 * <p>A pointer to structs also takes their raw bytes. One to {@code void}, a union, or a struct of
 * unknown size takes any array. A {@code pipe} is refused, and so on PoCL is a typedef of an image
 * or a sampler.
 *
 * <p>A driver reports only a type's name. For one that is not built in, the first bind builds and
 * runs a small kernel that measures it. A struct is {@link Kind#OPAQUE} if its fields cannot be
 * had, or it has bit-fields, over 64 levels or over 262,144 fields.
 *
 * @param kind the sort of type
 * @param name the resolved name, such as {@code float4}, {@code Point} or {@code image2d_t}
 * @param scalar the type of a scalar, or of a vector's lanes
 * @param lanes the number of lanes of a vector; otherwise 1
 * @param size the size in bytes, padding included; 0 for images, samplers and types of unknown size
 * @param alignment the alignment in bytes
 * @param fields the members of a struct, in order; otherwise none
 */
public record DataType(
    Kind kind,
    String name,
    @Nullable Scalar scalar,
    int lanes,
    long size,
    int alignment,
    List<Field> fields) {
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

  /**
   * A member of a struct. An immutable value that needs no closing; any thread may use it.
   *
   * @param name the name in the source
   * @param type the type, or the type of the elements if this is an array
   * @param offset the distance from the start of the struct, in bytes
   * @param isArray whether this is an array
   * @param length the number of elements in all the dimensions of an array together; otherwise 1
   */
  public record Field(String name, DataType type, long offset, boolean isArray, int length) {
    /** An array of this many {@code elements}, or no array if that is 0. */
    public Field(String name, DataType type, long offset, int elements) {
      this(name, type, offset, elements > 0, Math.max(1, elements));
    }

    /** Returns the declaration, such as {@code float weights[3]}. */
    @Override
    public String toString() {
      return type + " " + name + (isArray() ? "[" + length + "]" : "");
    }
  }

  /** Copies the fields. */
  public DataType {
    fields = List.copyOf(fields);
  }

  /**
   * The type of a scalar, or of a vector's lanes.
   *
   * @throws IllegalStateException if this is neither
   */
  @Override
  public Scalar scalar() {
    if (scalar == null) {
      throw new IllegalStateException(name + " is neither a scalar nor a vector. Check kind().");
    }
    return scalar;
  }

  /** Returns the name. */
  @Override
  public String toString() {
    return name;
  }
}
