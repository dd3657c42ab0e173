package io.kernelbind.internal.binding;

import io.kernelbind.Arg;
import io.kernelbind.DataType;
import io.kernelbind.DataType.Kind;
import io.kernelbind.Parameter;
import io.kernelbind.Parameter.Doubt;
import io.kernelbind.internal.Types;
import io.kernelbind.internal.jni.Protocol.Access;
import io.kernelbind.internal.memory.Element;
import io.kernelbind.internal.memory.RecordCodec;
import io.kernelbind.internal.memory.RecordMapping;
import org.jspecify.annotations.Nullable;

/**
 * A kernel's parameter, and what Java gives for it.
 *
 * @param elements for a device array, its Java array type if that is known
 * @param marked the direction that an annotation or an {@link Arg} gives
 * @param unchecked whether any memory serves for any pointer, and any value of the right size
 */
record ParameterSpec(
    Parameter parameter,
    Class<?> type,
    @Nullable Class<?> elements,
    @Nullable Access marked,
    boolean unchecked,
    Unwrapper api) {
  /** The kernel's type; for a pointer, what it points to. */
  DataType wanted() {
    return parameter.type();
  }

  /** A guessed type may lay out records that match it. For all else it counts as {@code void}. */
  ParameterSpec withoutGuess() {
    Class<?> record = (elements != null ? elements : type).getComponentType();
    if (parameter.doubt() != Doubt.GUESSED
        || (record != null && record.isRecord() && RecordMapping.hasLanesOf(record, wanted()))) {
      return this;
    }
    DataType any = Types.opaque(wanted().name(), 0, wanted().alignment());
    return new ParameterSpec(
        Types.with(parameter, any, Doubt.NONE), type, elements, marked, unchecked, api);
  }

  boolean takesMemory() {
    return parameter.isPointer() && parameter.space() != Parameter.Space.LOCAL;
  }

  boolean takesValue() {
    return !parameter.isPointer()
        && wanted().kind() != Kind.IMAGE
        && wanted().kind() != Kind.SAMPLER;
  }

  /** Whether a row of this primitive may stand for the kernel's data. */
  boolean holds(@Nullable Element element) {
    if (element == null || unchecked || wanted().kind() == Kind.OPAQUE) {
      return element != null;
    }
    return Types.isNumeric(wanted())
        ? Types.accepts(wanted().scalar(), element.primitive)
        : element == Element.BYTE;
  }

  /** For the elements of an array of records, or null if it is no such array. */
  @Nullable RecordCodec codecOf(Class<?> arrayType) {
    Class<?> record = arrayType.getComponentType();
    if (record == null || !record.isRecord()) {
      return null;
    }
    return unchecked ? RecordCodec.of(record) : RecordCodec.of(record, wanted());
  }
}
