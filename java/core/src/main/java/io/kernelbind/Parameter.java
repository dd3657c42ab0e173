package io.kernelbind;

import java.util.Locale;

/**
 * A parameter of a kernel, as the driver's compiler sees it.
 *
 * <p>An immutable value that needs no closing. Any thread may use it.
 *
 * @param name the name in the source
 * @param typeName the type as declared, without qualifiers and with typedefs unresolved: {@code
 *     real*}
 * @param space the address space that a pointer points into
 * @param isReadOnly whether this points to {@code const} or {@code constant} data, or is a
 *     read-only image
 * @param isWriteOnly whether this is a write-only image
 * @param type the resolved type; for a pointer, the type that it points to
 * @param doubt whether that type can be relied on
 */
public record Parameter(
    String name,
    String typeName,
    Space space,
    boolean isReadOnly,
    boolean isWriteOnly,
    DataType type,
    Doubt doubt) {
  /** The address spaces. Values and samplers are private, and images are global. */
  public enum Space {
    PRIVATE,
    GLOBAL,
    CONSTANT,
    LOCAL
  }

  /** Why a parameter's type may not be the one that the kernel, or the driver, goes by. */
  public enum Doubt {
    NONE,
    /** The type that it points to is only what a SPIR-V translator made of how it is used. */
    GUESSED,
    /** It is an image or a sampler, and the driver takes it for a buffer. */
    MISTAKEN
  }

  /** A parameter whose type is certain. */
  public Parameter(
      String name,
      String typeName,
      Space space,
      boolean isReadOnly,
      boolean isWriteOnly,
      DataType type) {
    this(name, typeName, space, isReadOnly, isWriteOnly, type, Doubt.NONE);
  }

  /** Whether this is a pointer. An image is not one. */
  public boolean isPointer() {
    return space != Space.PRIVATE && type.kind() != DataType.Kind.IMAGE;
  }

  /** Returns the declaration, such as {@code global const float *x}. */
  @Override
  public String toString() {
    if (type.kind() == DataType.Kind.IMAGE) {
      String writable = isWriteOnly ? "write_only " : "read_write ";
      return (isReadOnly ? "read_only " : writable) + typeName + " " + name;
    }
    if (!isPointer()) {
      return typeName + " " + name;
    }
    String qualifiers =
        space.name().toLowerCase(Locale.ROOT)
            + (isReadOnly && space != Space.CONSTANT ? " const " : " ");
    return typeName.endsWith("*")
        ? qualifiers + typeName.substring(0, typeName.length() - 1) + " *" + name
        : qualifiers + type.name() + " *" + name;
  }
}
