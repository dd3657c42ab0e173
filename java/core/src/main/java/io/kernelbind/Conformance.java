package io.kernelbind;

import io.kernelbind.DataType.Kind;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Which Java types serve for which parameters. {@code bind} asks about declared types, and each
 * call about the values themselves.
 */
final class Conformance {
  private Conformance() {}

  /** Whether a declared type leaves the question to the value. */
  static boolean isOpen(Class<?> type) {
    return type == Object.class
        || type == Arg.class
        || type == Buffer.class
        || type == Record.class
        || type == Record[].class
        || type == Object[].class;
  }

  /**
   * Says what is wrong and what to change, or returns null.
   *
   * @param elements for a device array, its Java array type if that is known
   * @param unchecked whether any memory serves for any pointer, and any value of the right size
   */
  static @Nullable String fault(
      Parameter declared, Class<?> type, @Nullable Class<?> elements, boolean unchecked) {
    String obstacle = Obstacles.of(declared, unchecked);
    if (obstacle != null) {
      return obstacle;
    }
    Parameter parameter = withoutGuess(declared, type, elements);
    Class<?> record = recordOf(parameter, type, elements);
    if (record != null) {
      try {
        RecordCodec unused =
            unchecked && parameter.isPointer()
                ? RecordCodec.of(record)
                : RecordCodec.of(record, parameter.type());
        return null;
      } catch (IllegalArgumentException e) {
        return Objects.requireNonNullElse(e.getMessage(), "the record does not match");
      }
    }
    if (fits(parameter, type, elements, unchecked)) {
      return null;
    }
    String given =
        elements == null
            ? type.getSimpleName()
            : type.getSimpleName() + "<" + elements.getSimpleName() + ">";
    return given + " does not match " + parameter + "; use " + remedy(parameter);
  }

  /** A guessed type may lay out records that match it. For all else it counts as {@code void}. */
  static Parameter withoutGuess(Parameter parameter, Class<?> type, @Nullable Class<?> elements) {
    if (parameter.doubt() != Parameter.Doubt.GUESSED) {
      return parameter;
    }
    DataType guess = parameter.type();
    Class<?> record = recordOf(parameter, type, elements);
    boolean matches = record != null && RecordMapping.hasLanesOf(record, guess);
    DataType used = matches ? guess : DataType.opaque(guess.name(), 0, guess.alignment());
    return parameter.with(used, Parameter.Doubt.NONE);
  }

  /** Says why a direction makes no sense for a parameter, or returns null. */
  static @Nullable String fault(Parameter parameter, @Nullable Access marked) {
    if (marked == null || parameter.type().kind() == Kind.IMAGE) {
      return null;
    }
    if (!takesMemory(parameter)) {
      return "only memory has a direction, and " + parameter + " takes none; remove @In or @Out";
    }
    return marked == Access.OUT && parameter.isReadOnly()
        ? "the kernel cannot write " + parameter + "; remove @Out, or the const"
        : null;
  }

  static boolean takesMemory(Parameter parameter) {
    return parameter.isPointer() && parameter.space() != Parameter.Space.LOCAL;
  }

  /** The record that would be laid out as the parameter's type. */
  private static @Nullable Class<?> recordOf(
      Parameter parameter, Class<?> type, @Nullable Class<?> elements) {
    Kind kind = parameter.type().kind();
    if (kind == Kind.IMAGE || kind == Kind.SAMPLER || parameter.space() == Parameter.Space.LOCAL) {
      return null;
    }
    Class<?> candidate =
        parameter.isPointer() ? (elements != null ? elements : type).getComponentType() : type;
    return candidate != null && candidate.getSuperclass() == Record.class ? candidate : null;
  }

  private static boolean fits(
      Parameter parameter, Class<?> type, @Nullable Class<?> elements, boolean unchecked) {
    DataType wanted = parameter.type();
    if (wanted.kind() == Kind.IMAGE || wanted.kind() == Kind.SAMPLER) {
      return type == (wanted.kind() == Kind.IMAGE ? DeviceImage.class : Sampler.class);
    }
    if (parameter.space() == Parameter.Space.LOCAL) {
      return type == Local.class;
    }
    if (!parameter.isPointer()) {
      Element scalar = Element.of(type);
      if (scalar == null) {
        return (unchecked || wanted.kind() != Kind.SCALAR)
            && holds(Element.ofArray(type), wanted, unchecked);
      }
      if (unchecked || wanted.kind() == Kind.OPAQUE) {
        return wanted.size() == 0 || scalar.bytes == wanted.size();
      }
      return wanted.kind() == Kind.SCALAR && wanted.scalar().accepts(scalar.primitive);
    }
    if (type.isArray()) {
      return holds(Element.ofArray(type), wanted, unchecked);
    }
    if (DeviceArray.class.isAssignableFrom(type)) {
      return elements == null || holds(Element.ofArray(elements), wanted, unchecked);
    }
    return ByteBuffer.class.isAssignableFrom(type)
        || Segments.isSegment(type)
        || holds(Element.ofBuffer(type), wanted, unchecked);
  }

  /** Whether a row of this primitive may stand for data of that type. */
  private static boolean holds(@Nullable Element element, DataType type, boolean unchecked) {
    if (element == null) {
      return false;
    }
    if (unchecked || type.kind() == Kind.OPAQUE) {
      return true;
    }
    return type.isNumeric() ? type.scalar().accepts(element.primitive) : element == Element.BYTE;
  }

  private static String remedy(Parameter parameter) {
    DataType type = parameter.type();
    if (parameter.space() == Parameter.Space.LOCAL) {
      return "Local";
    }
    String primitive = type.isNumeric() ? type.scalar().javaType().getName() : "byte";
    boolean pointer = parameter.isPointer();
    String array = primitive + "[] or DeviceArray<" + primitive + "[]>";
    return switch (type.kind()) {
      case IMAGE -> "DeviceImage";
      case SAMPLER -> "Sampler";
      case SCALAR -> pointer ? array : primitive;
      case VECTOR ->
          pointer
              ? array
              : "a record of " + type.lanes() + " " + primitive + "s, or a " + primitive + "[]";
      case STRUCT ->
          (pointer ? "an array of a record" : "a record") + " with the fields " + type.fields();
      case OPAQUE -> pointer ? "any primitive array" : "a byte[] of " + type.size() + " bytes";
    };
  }
}
