package io.kernelbind;

import org.jspecify.annotations.Nullable;

/**
 * The parameters that no Java type serves for. They are refused where they are used, rather than
 * when their program is built, so that its other kernels still run.
 */
final class Obstacles {
  private Obstacles() {}

  /** Says why nothing can be passed and what to change, or returns null. */
  static @Nullable String of(Parameter parameter, boolean unchecked) {
    DataType type = parameter.type();
    if (parameter.doubt() == Parameter.Doubt.MISTAKEN) {
      return "PoCL takes a typedef of %1$s for a buffer; declare %2$s as %1$s, or make %3$s a #define"
          .formatted(type, parameter.name(), parameter.typeName());
    }
    if (type.equals(DataType.PIPE)) {
      return parameter.name() + " is a pipe, which Java cannot pass; use a global pointer";
    }
    if (type.equals(DataType.UNDESCRIBED)
        && !unchecked
        && parameter.space() != Parameter.Space.LOCAL) {
      return "the compiler does not tell the layout of %s, so it cannot be checked; pass its bytes with Arg.unchecked"
          .formatted(parameter.typeName());
    }
    return null;
  }
}
