package io.kernelbind.internal.binding;

import io.kernelbind.Each;
import io.kernelbind.In;
import io.kernelbind.InOut;
import io.kernelbind.Out;
import io.kernelbind.Over;
import io.kernelbind.Range;
import io.kernelbind.Reduce;
import io.kernelbind.Split;
import io.kernelbind.Whole;
import io.kernelbind.internal.jni.Protocol.Access;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedArrayType;
import java.lang.reflect.AnnotatedType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.lang.reflect.Type;
import java.util.Comparator;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An abstract method as Java declares it, with type variables resolved for the bound interface. */
final class DeclaredMethod {
  /**
   * The type of a parameter or a result.
   *
   * @param argument its first type argument, or {@code Object}
   */
  record JavaType(Class<?> raw, Class<?> argument) {
    @Override
    public String toString() {
      return raw.getSimpleName()
          + (argument == Object.class ? "" : "<" + argument.getSimpleName() + ">");
    }
  }

  /** One of its parameters. */
  record Input(Parameter declared, JavaType type) {
    boolean has(Class<? extends Annotation> mark) {
      return declared.isAnnotationPresent(mark);
    }

    @Nullable Access access() {
      return has(InOut.class) || (has(In.class) && has(Out.class))
          ? Access.IN_OUT
          : has(In.class) ? Access.IN : has(Out.class) ? Access.OUT : null;
    }

    /** Every library's annotation counts, on the parameter, on the array or on its elements. */
    boolean isNullable() {
      return Stream.concat(
              Stream.of(declared.getAnnotations()), annotationsOf(declared.getAnnotatedType()))
          .anyMatch(mark -> mark.annotationType().getSimpleName().equals("Nullable"));
    }

    private static Stream<Annotation> annotationsOf(AnnotatedType type) {
      Stream<Annotation> own = Stream.of(type.getAnnotations());
      return type instanceof AnnotatedArrayType array
          ? Stream.concat(own, annotationsOf(array.getAnnotatedGenericComponentType()))
          : own;
    }
  }

  private static final List<Class<? extends Annotation>> MARKS =
      List.of(Over.class, Split.class, Whole.class, In.class, Out.class, InOut.class);

  final Method method;
  final String name;

  /** What messages call it. */
  final String where;

  final List<Input> inputs;
  final boolean inBackground;

  /** Whether it returns the binding. */
  final boolean chains;

  /** What it returns, or its future does, where that is a result. */
  final @Nullable JavaType result;

  private final JavaType returned;

  private DeclaredMethod(Class<?> type, Method method, Generics generics) {
    this.method = method;
    this.name = KotlinHabits.sourceName(method);
    this.where = type.getSimpleName() + "." + name;
    this.inputs =
        Stream.of(method.getParameters())
            .map(it -> new Input(it, typeOf(it.getParameterizedType(), generics)))
            .toList();
    this.returned = typeOf(method.getGenericReturnType(), generics);
    this.inBackground = returned.raw == CompletableFuture.class;
    this.chains = returned.raw.isAssignableFrom(type);
    JavaType value =
        inBackground
            ? typeOf(generics.argumentType(method.getGenericReturnType()), generics)
            : returned;
    boolean nothing =
        value.raw == void.class
            || (inBackground && (value.raw == Void.class || value.raw == Object.class));
    this.result = chains || nothing ? null : value;
  }

  /** The methods that need a kernel, in the order of their names. */
  static List<DeclaredMethod> allOf(Class<?> type) {
    var generics = new Generics(type);
    return Stream.of(type.getMethods())
        .filter(method -> Modifier.isAbstract(method.getModifiers()) && BuiltIn.of(method) == null)
        .sorted(Comparator.comparing(Method::getName).thenComparing(Method::toString))
        .map(method -> new DeclaredMethod(type, method, generics))
        .toList();
  }

  private static JavaType typeOf(Type type, Generics generics) {
    return new JavaType(generics.erase(type), generics.argument(type));
  }

  boolean takesRange() {
    return !inputs.isEmpty() && inputs.get(0).type().raw() == Range.class;
  }

  static boolean isExpression(Method method) {
    return method.isAnnotationPresent(Each.class) || method.isAnnotationPresent(Reduce.class);
  }

  @Override
  public String toString() {
    var parameters = new StringJoiner(", ", "(", ")");
    for (Input input : inputs) {
      var text = new StringBuilder();
      MARKS.stream()
          .filter(input::has)
          .forEach(mark -> text.append('@').append(mark.getSimpleName()).append(' '));
      parameters.add(
          text.append(input.type)
              .append(input.declared.isNamePresent() ? " " + input.declared.getName() : ""));
    }
    return returned + " " + name + parameters;
  }
}
