package io.kernelbind;

import io.kernelbind.internal.Doubt;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A parameter of a kernel, as the driver's compiler sees it.
 *
 * <p>An immutable value that needs no closing. Any thread may use it.
 */
public final class Parameter {
  /** The address spaces. Values and samplers are private, and images are global. */
  public enum Space {
    PRIVATE,
    GLOBAL,
    CONSTANT,
    LOCAL
  }

  private final String name;
  private final String typeName;
  private final Space space;
  private final boolean readOnly;
  private final boolean writeOnly;
  private final DataType type;
  final Doubt doubt;

  Parameter(
      String name,
      String typeName,
      Space space,
      boolean readOnly,
      boolean writeOnly,
      DataType type,
      Doubt doubt) {
    this.name = name;
    this.typeName = typeName;
    this.space = space;
    this.readOnly = readOnly;
    this.writeOnly = writeOnly;
    this.type = type;
    this.doubt = doubt;
  }

  /** The name in the source. */
  public String name() {
    return name;
  }

  /** The type as declared, without qualifiers and with typedefs unresolved: {@code real*}. */
  public String typeName() {
    return typeName;
  }

  /** The address space that a pointer points into. */
  public Space space() {
    return space;
  }

  /** Whether this is a pointer. An image is not one. */
  public boolean isPointer() {
    return space != Space.PRIVATE && type.kind() != DataType.Kind.IMAGE;
  }

  /** Whether this points to {@code const} or {@code constant} data, or is a read-only image. */
  public boolean isReadOnly() {
    return readOnly;
  }

  /** Whether this is a write-only image. */
  public boolean isWriteOnly() {
    return writeOnly;
  }

  /** The resolved type; for a pointer, the type that it points to. */
  public DataType type() {
    return type;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Parameter that
        && name.equals(that.name)
        && typeName.equals(that.typeName)
        && space == that.space
        && readOnly == that.readOnly
        && writeOnly == that.writeOnly
        && type.equals(that.type)
        && doubt == that.doubt;
  }

  @Override
  public int hashCode() {
    return Objects.hash(name, typeName, type);
  }

  /** Returns the declaration, such as {@code global const float *x}. */
  @Override
  public String toString() {
    if (type.kind() == DataType.Kind.IMAGE) {
      String writable = writeOnly ? "write_only " : "read_write ";
      return (readOnly ? "read_only " : writable) + typeName + " " + name;
    }
    if (!isPointer()) {
      return typeName + " " + name;
    }
    String qualifiers =
        space.name().toLowerCase(Locale.ROOT)
            + (readOnly && space != Space.CONSTANT ? " const " : " ");
    return typeName.endsWith("*")
        ? qualifiers + typeName.substring(0, typeName.length() - 1) + " *" + name
        : qualifiers + type.name() + " *" + name;
  }
}
