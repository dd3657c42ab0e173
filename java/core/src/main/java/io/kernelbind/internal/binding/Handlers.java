package io.kernelbind.internal.binding;

import static io.kernelbind.internal.Checks.invalid;

import io.kernelbind.DataType;
import io.kernelbind.DataType.Kind;
import io.kernelbind.Parameter;
import io.kernelbind.Parameter.Doubt;
import io.kernelbind.internal.Checks;
import io.kernelbind.internal.Types;
import io.kernelbind.internal.jni.Protocol.Access;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Chooses a parameter's handler. A new kind of argument is a new method like those listed here. */
final class Handlers {
  /** Each gives null for what is not its kind, and throws for what is, but does not match. */
  private static final List<Function<ParameterSpec, @Nullable ParameterHandler>> KINDS =
      List.of(
          JavaArguments::of,
          ValueArguments::scalar,
          ValueArguments::array,
          ValueArguments::record,
          MemoryHandler::of,
          ImageArguments::image,
          ImageArguments::sampler,
          ValueArguments::local);

  private Handlers() {}

  /**
   * @throws IllegalArgumentException saying what is wrong and what to change
   */
  static ParameterHandler choose(ParameterSpec given) {
    checkPassable(given.parameter(), given.unchecked());
    ParameterSpec spec = given.withoutGuess();
    for (var kind : KINDS) {
      ParameterHandler handler = kind.apply(spec);
      if (handler != null) {
        checkDirection(spec);
        return handler;
      }
    }
    Class<?> elements = spec.elements();
    String java =
        spec.type().getSimpleName()
            + (elements == null ? "" : "<" + elements.getSimpleName() + ">");
    KotlinHabits.refuseDataClass(elements != null ? elements : spec.type());
    throw invalid("%s does not match %s; use %s", java, spec.parameter(), remedy(spec.parameter()));
  }

  /** These are refused where they are used, so that the program's other kernels still run. */
  private static void checkPassable(Parameter parameter, boolean unchecked) {
    DataType type = parameter.type();
    if (parameter.doubt() == Doubt.MISTAKEN) {
      throw invalid(
          "PoCL takes a typedef of %1$s for a buffer; declare %2$s as %1$s, or make %3$s a #define",
          type, parameter.name(), parameter.typeName());
    }
    if (type.equals(Types.PIPE)) {
      throw invalid("%s is a pipe, which Java cannot pass; use a global pointer", parameter.name());
    }
    if (type.equals(Types.UNDESCRIBED)
        && !unchecked
        && parameter.space() != Parameter.Space.LOCAL) {
      throw invalid(
          "the compiler does not tell the layout of %s, so it cannot be checked; pass its bytes"
              + " with Arg.unchecked",
          parameter.typeName());
    }
  }

  static void checkDirection(ParameterSpec spec) {
    Parameter parameter = spec.parameter();
    if (spec.marked() == null || spec.unchecked() || spec.wanted().kind() == Kind.IMAGE) {
      return;
    }
    if (!spec.takesMemory()) {
      throw invalid(
          "only memory has a direction, and %s takes none; remove @In or @Out", parameter);
    }
    if (spec.marked() == Access.OUT && parameter.isReadOnly()) {
      throw invalid("the kernel cannot write %s; remove @Out, or the const", parameter);
    }
  }

  static void checkSplit(ParameterSpec spec) {
    if (!spec.takesMemory()) {
      throw invalid("only an array can be split, and %s takes none", spec.parameter());
    }
  }

  /** The size of what a pointer points to, which a short form needs in order to count elements. */
  static long elementSize(Parameter parameter) {
    if (parameter.type().size() == 0 || parameter.doubt() == Doubt.GUESSED) {
      throw invalid(
          "the size of an element of %s is not known; pass a Range and an array", parameter);
    }
    return parameter.type().size();
  }

  private static String remedy(Parameter parameter) {
    DataType type = parameter.type();
    if (parameter.space() == Parameter.Space.LOCAL) {
      return "Local";
    }
    String primitive = Types.isNumeric(type) ? type.scalar().javaType().getName() : "byte";
    boolean pointer = parameter.isPointer();
    String array = primitive + "[] or DeviceArray<" + primitive + "[]>";
    return switch (type.kind()) {
      case IMAGE -> "DeviceImage";
      case SAMPLER -> "Sampler";
      case SCALAR -> pointer ? array : primitive;
      case VECTOR ->
          pointer
              ? array
              : "a record of %s, or a %s[]"
                  .formatted(Checks.count(type.lanes(), primitive), primitive);
      case STRUCT ->
          (pointer ? "an array of a record" : "a record") + " with the fields " + type.fields();
      case OPAQUE ->
          pointer ? "any primitive array" : "a byte[] of " + Checks.count(type.size(), "byte");
    };
  }
}
