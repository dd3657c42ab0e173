package io.kernelbind.internal.binding;

import static io.kernelbind.internal.Checks.invalid;

import io.kernelbind.DataType;
import io.kernelbind.DataType.Kind;
import io.kernelbind.Local;
import io.kernelbind.Parameter;
import io.kernelbind.internal.Checks;
import io.kernelbind.internal.Types;
import io.kernelbind.internal.jni.Protocol.Argument;
import io.kernelbind.internal.memory.Element;
import io.kernelbind.internal.memory.RecordCodec;
import io.kernelbind.internal.memory.Region;
import org.jspecify.annotations.Nullable;

/** Arguments that are passed by value. */
final class ValueArguments {
  private ValueArguments() {}

  /** A primitive. */
  static @Nullable ParameterHandler scalar(ParameterSpec spec) {
    Element element = Element.of(spec.type());
    DataType wanted = spec.wanted();
    if (element == null || !spec.takesValue()) {
      return null;
    }
    boolean bySize = spec.unchecked() || wanted.kind() == Kind.OPAQUE;
    boolean fits =
        bySize
            ? wanted.size() == 0 || wanted.size() == element.bytes
            : wanted.kind() == Kind.SCALAR && spec.holds(element);
    return fits
        ? (value, launch) -> launch.add(new Argument.Scalar(element.bits(value), element.bytes))
        : null;
  }

  /** A primitive array, for a vector's lanes or a struct's bytes. */
  static @Nullable ParameterHandler array(ParameterSpec spec) {
    Element element = Element.ofArray(spec.type());
    DataType wanted = spec.wanted();
    if (element == null
        || !spec.takesValue()
        || !spec.holds(element)
        || (wanted.kind() == Kind.SCALAR && !spec.unchecked())) {
      return null;
    }
    // A vector of three lanes has the size of four.
    long lanes = Types.isNumeric(wanted) ? (long) wanted.lanes() * wanted.scalar().size() : -1;
    return (value, launch) -> {
      Region array = Region.of(value);
      if (wanted.size() == 0
          ? array.bytes == 0
          : array.bytes != wanted.size() && array.bytes != lanes) {
        throw invalid(
            "it has %s in %s, and %s has %s",
            Checks.count(array.bytes, "byte"),
            Checks.count(array.bytes / element.bytes, "element"),
            wanted,
            wanted.size());
      }
      launch.beforeCopying(array);
      launch.add(
          new Argument.Bytes(element.encode(value, (int) Math.max(array.bytes, wanted.size()))));
    };
  }

  /** A record, for a struct or a vector. */
  static @Nullable ParameterHandler record(ParameterSpec spec) {
    if (!spec.type().isRecord() || !spec.takesValue()) {
      return null;
    }
    RecordCodec codec = RecordCodec.of(spec.type(), spec.wanted());
    return (value, launch) -> {
      codec.forEachArrayIn(value, launch::beforeCopying);
      launch.add(new Argument.Bytes(codec.encode(value)));
    };
  }

  /** A size, for a {@code local} pointer. */
  static @Nullable ParameterHandler local(ParameterSpec spec) {
    return spec.parameter().space() == Parameter.Space.LOCAL && spec.type() == Local.class
        ? (value, launch) ->
            launch.add(new Argument.Local(spec.api().bytes((Local) value, spec.wanted())))
        : null;
  }
}
