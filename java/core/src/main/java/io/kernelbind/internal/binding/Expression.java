package io.kernelbind.internal.binding;

import static io.kernelbind.internal.Checks.invalid;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.kernelbind.Each;
import io.kernelbind.Name;
import io.kernelbind.Over;
import io.kernelbind.Reduce;
import io.kernelbind.Split;
import io.kernelbind.Whole;
import io.kernelbind.internal.Checks;
import io.kernelbind.internal.binding.DeclaredMethod.Input;
import io.kernelbind.internal.binding.DeclaredMethod.JavaType;
import io.kernelbind.internal.jni.Protocol.Access;
import io.kernelbind.internal.memory.Element;
import io.kernelbind.internal.memory.Rows;
import io.kernelbind.internal.memory.Segments;
import io.kernelbind.internal.program.Appendix;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/** An {@link Each} or {@link Reduce} method that has been checked, with its types in OpenCL C. */
final class Expression {
  /** What a parameter is to the text. */
  enum Role {
    VALUE,
    ELEMENT,
    WHOLE
  }

  /** {@code type} is that of the value, or of an element, and {@code java} the same in Java. */
  record Term(String name, String type, Class<?> java, Role role, Access access, int rank) {
    boolean isWritten() {
      return access != Access.IN;
    }

    /** Whether the text works on a copy of the element, which is then written back. */
    boolean isCopied() {
      return role == Role.ELEMENT && isWritten();
    }

    /** It goes into the names of the kernels that modules hold, so it must not change. */
    @Override
    public String toString() {
      return "Term[name=%s, type=%s, role=%s, access=%s, rank=%s]"
          .formatted(name, type, role, access, rank);
    }
  }

  final Lambda lambda;

  /** Null for {@link Each}. */
  final @Nullable Reduction reduction;

  final List<Term> terms = new ArrayList<>();

  /** Whether a range comes first, for which the text has no name. */
  final boolean takesRange;

  /** The parameters that the text names. */
  final List<Input> inputs;

  /** The type of the value for one element, if there is one. */
  final @Nullable String type;

  /** The dimensions of the array that it returns, or 0. */
  final int resultRank;

  private final @Nullable Class<?> javaType;

  final Structs structs = new Structs();

  /** What diagnostics give as its file. */
  final String file;

  /** It changes with the method, so a module that is out of date lacks it. */
  final String kernel;

  /**
   * @throws IllegalArgumentException saying what is wrong and what to change
   */
  Expression(DeclaredMethod declared, Unwrapper api) {
    Method method = declared.method;
    KotlinHabits.refuseSuspend(method);
    Each each = method.getAnnotation(Each.class);
    Reduce reduce = method.getAnnotation(Reduce.class);
    if ((each != null && reduce != null) || method.isAnnotationPresent(Name.class)) {
      throw invalid("it can have only one of @Each, @Reduce and @Name");
    }
    this.lambda = Lambda.parse(each != null ? each.value() : reduce.value());
    this.takesRange = declared.takesRange();
    this.inputs = declared.inputs.subList(takesRange ? 1 : 0, declared.inputs.size());
    if (lambda.variables.size() != inputs.size()) {
      throw invalid(
          "\"%s\" has %s, and the method has %s%s; name each one, in order",
          lambda.text,
          Checks.count(lambda.variables.size(), "name"),
          Checks.count(inputs.size(), "parameter"),
          takesRange ? " after the Range, whose position is index" : "");
    }
    for (Input input : inputs) {
      Lambda.Variable variable = lambda.variables.get(terms.size());
      try {
        terms.add(term(input, variable, api));
      } catch (IllegalArgumentException e) {
        throw new IllegalArgumentException(
            "parameter '" + variable.name() + "': " + e.getMessage(), e);
      }
    }
    this.resultRank =
        declared.result == null
            ? 0
            : api.isDeviceArray(declared.result.raw()) ? 1 : Rows.rank(declared.result.raw());
    this.javaType = declared.result == null ? null : elementOf(declared.result, api);
    this.type = javaType == null ? null : typeOf(javaType);
    checkResult(
        reduce != null, declared.result != null && api.isDeviceArray(declared.result.raw()));
    this.reduction =
        reduce == null || type == null
            ? null
            : new Reduction(Lambda.ofBody(reduce.by()), lambda, terms, type);
    this.file =
        method.getDeclaringClass().getName()
            + "."
            + declared.name
            + Stream.of(method.getParameterTypes())
                .map(Class::getSimpleName)
                .collect(joining(", ", "(", ")"));
    var checksum = new CRC32();
    checksum.update(
        (lambda.text + (reduce == null ? "" : reduce.by()) + terms + type).getBytes(UTF_8));
    this.kernel =
        Appendix.PREFIX
            + declared.name.replaceAll("\\W", "_")
            + "_"
            + Long.toHexString(checksum.getValue());
  }

  /** The kernel that combines the values of a reduction's tiles. */
  String epilogue() {
    return kernel + "_end";
  }

  boolean returnsRecord() {
    return javaType != null && javaType.isRecord();
  }

  /** What a kernel that release 0.2.0 wrote for it gets wrong, if anything. */
  @Nullable String flawInOldModules() {
    if (reduction != null && reduction.needsCare) {
      return "compares NaN, -0.0 and unsigned values wrongly";
    }
    boolean writesBoolean =
        (javaType != null && javaType.isRecord() && Structs.holdsBoolean(javaType))
            || terms.stream()
                .filter(
                    term -> term.isWritten() && (term.role == Role.WHOLE || term.java.isRecord()))
                .anyMatch(term -> Structs.holdsBoolean(term.java));
    return writesBoolean
        ? "takes a boolean for a number"
        : lambda.returnsAList() ? "misreads a comma in a return" : null;
  }

  private Term term(Input input, Lambda.Variable variable, Unwrapper api) {
    if (input.has(Over.class) || input.has(Split.class)) {
      throw invalid(
          "an expression runs over its arrays and is split with no mark; remove @Over and @Split");
    }
    Class<?> raw = input.type().raw();
    Class<?> element = elementOf(input.type(), api);
    Role role = element == raw ? Role.VALUE : input.has(Whole.class) ? Role.WHOLE : Role.ELEMENT;
    Access marked = input.access();
    if (role == Role.VALUE && (marked != null || input.has(Whole.class))) {
      throw invalid("it is no array; remove its annotation");
    }
    Access access = marked == null ? Access.IN : marked;
    if (role != Role.VALUE && access == Access.IN && lambda.assigns(variable.name())) {
      throw invalid("the text writes it, and it is read-only; mark it @InOut or @Out");
    }
    if (access != Access.IN && lambda.hides(variable.name())) {
      throw invalid("the text declares it again, and would write that in its place; drop the type");
    }
    return new Term(
        variable.name(),
        variable.type() != null ? variable.type() : typeOf(element),
        element,
        role,
        access,
        Rows.rank(raw));
  }

  /** The type of an array's elements, or else the type itself. */
  private static Class<?> elementOf(JavaType type, Unwrapper api) {
    Class<?> raw = api.isDeviceArray(type.raw()) ? type.argument() : type.raw();
    Element buffered = Segments.isSegment(raw) ? Element.BYTE : Element.ofBuffer(raw);
    return buffered != null
        ? buffered.primitive
        : raw.isArray() ? Rows.rowType(raw).getComponentType() : raw;
  }

  private String typeOf(Class<?> java) {
    return java.isRecord() ? structs.add(java) : nameOf(java);
  }

  /** The name in OpenCL C of a primitive. */
  static String nameOf(Class<?> java) {
    Element primitive = Element.of(java);
    if (primitive == null) {
      KotlinHabits.refuseDataClass(java);
      throw invalid(
          "%s has no type in OpenCL C; use a primitive, a record, or an array of those",
          java.getSimpleName());
    }
    return switch (primitive) {
      case BOOLEAN -> "bool";
      case BYTE -> "char";
      case CHAR -> "ushort";
      default -> primitive.primitive.getName();
    };
  }

  private void checkResult(boolean reduces, boolean staysOnDevice) {
    if (!takesRange && terms.stream().noneMatch(term -> term.role == Role.ELEMENT)) {
      throw invalid(
          "it has no array to run over; give it one that is not @Whole, or a Range first");
    }
    if (reduces && (type == null || (resultRank > 0 && !staysOnDevice))) {
      throw invalid(
          "a reduction returns one value; return a primitive or a record, or a DeviceArray for"
              + " one");
    }
    if (!reduces && type != null && resultRank == 0) {
      throw invalid("it has a value for each element; return an array, or use @Reduce");
    }
    if (type == null && terms.stream().noneMatch(Term::isWritten)) {
      throw invalid("it has no effect; return an array, or mark one @InOut or @Out");
    }
    if (type != null) {
      lambda.checkReturns();
    }
    if (lambda.returnsAList() && terms.stream().anyMatch(Term::isCopied)) {
      throw invalid("it writes an array, and returns a list with a comma; put that in parentheses");
    }
    for (Term term : terms) {
      if (term.name.equals(type) || terms.stream().anyMatch(it -> it.type.equals(term.name))) {
        throw invalid("'%s' is the name of a type; give the parameter another", term.name);
      }
    }
    if (resultRank > 1
        && !takesRange
        && terms.stream().noneMatch(term -> term.role == Role.ELEMENT && term.rank == resultRank)) {
      throw invalid("it returns rows, and no parameter has their shape; return a flat array");
    }
  }
}
