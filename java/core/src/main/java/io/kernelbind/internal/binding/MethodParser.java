package io.kernelbind.internal.binding;

import static io.kernelbind.internal.Checks.invalid;
import static java.util.stream.Collectors.joining;

import io.kernelbind.DataType;
import io.kernelbind.Name;
import io.kernelbind.Over;
import io.kernelbind.Parameter;
import io.kernelbind.Split;
import io.kernelbind.Whole;
import io.kernelbind.internal.Checks;
import io.kernelbind.internal.Types;
import io.kernelbind.internal.binding.DeclaredMethod.Input;
import io.kernelbind.internal.binding.KernelCaller.KernelMethod;
import io.kernelbind.internal.call.Callee;
import io.kernelbind.internal.call.Launch;
import io.kernelbind.internal.jni.Protocol.Access;
import io.kernelbind.internal.jni.Protocol.Argument;
import io.kernelbind.internal.memory.Rows;
import io.kernelbind.internal.program.Signature;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Compares one method with its kernel, and chooses its handlers. */
final class MethodParser {
  private final List<String> faults = new ArrayList<>();
  private final DeclaredMethod method;
  private final List<Signature> signatures;
  private final List<String> names;
  private final Unwrapper api;

  /** The user's kernel, once it has been found. */
  private @Nullable Signature signature;

  MethodParser(DeclaredMethod method, List<Signature> signatures, Unwrapper api) {
    this.method = method;
    this.signatures = signatures;
    this.names = signatures.stream().map(Signature::name).toList();
    this.api = api;
  }

  /** Returns null if there is anything to {@link #report}. */
  @Nullable KernelMethod parse() {
    try {
      KotlinHabits.refuseSuspend(method.method);
      KernelCaller caller =
          DeclaredMethod.isExpression(method.method) ? ofExpression() : ofKernel();
      return faults.isEmpty()
          ? new KernelMethod(caller, method.takesRange(), method.inBackground, method.chains)
          : null;
    } catch (IllegalArgumentException e) {
      faults.add(String.valueOf(e.getMessage()));
      return null;
    }
  }

  String report() {
    return faults.stream().map(fault -> method.where + ": " + fault).collect(joining("\n"))
        + ("\n    Java:   " + method)
        + (signature == null ? "" : "\n    OpenCL: " + signature);
  }

  private KernelCaller ofKernel() {
    int first = method.takesRange() ? 1 : 0;
    List<Input> inputs = method.inputs.subList(first, method.inputs.size());
    long ranges = first + inputs.stream().filter(input -> input.has(Over.class)).count();
    if (ranges != 1) {
      faults.add(
          ranges == 0
              ? "its first parameter must be a Range, or one must be marked @Over"
              : "it has its range twice; keep one Range or one @Over");
    }
    Name named = method.method.getAnnotation(Name.class);
    String name = named == null ? method.name : named.value();
    int kernel = names.indexOf(name);
    if (kernel < 0) {
      throw invalid("%s. Rename the method, or give it a @Name", Nearest.noSuchKernel(name, names));
    }
    Signature found = signatures.get(kernel);
    signature = found;
    List<Parameter> parameters = found.parameters();
    if (method.result != null && inputs.size() == parameters.size()) {
      throw invalid(
          "it returns a result, which is the kernel's last parameter; leave that out, or return"
              + " void, the interface or CompletableFuture<Void>");
    }
    if (inputs.size() + (method.result == null ? 0 : 1) != parameters.size()) {
      throw invalid(
          "it has %s%s%s, and the kernel has %s",
          Checks.count(inputs.size(), "parameter"),
          method.takesRange() ? " after the Range" : "",
          method.result == null ? "" : " and a result",
          parameters.size());
    }
    var callee = new Callee(method.where, kernel, found);
    List<ParameterHandler> handlers = handlers(inputs, parameters);
    ResultHandler result = result(parameters, inputs.size(), Access.OUT);
    if (result == null) {
      return new KernelCaller(callee, handlers, first, launch -> {}, api);
    }
    for (int index = 0; index < inputs.size(); index++) {
      Input input = inputs.get(index);
      if (input.has(Over.class) && Rows.rank(input.type().raw()) > 0) {
        result.checkDimensions(Rows.rank(input.type().raw()));
      }
    }
    return new KernelCaller(
        callee,
        handlers,
        first,
        launch ->
            result.add(
                launch, Arrays.copyOf(launch.range().global(), (int) launch.range().dimensions())),
        api);
  }

  private KernelCaller ofExpression() {
    var expression = new Expression(method, api);
    int kernel = names.indexOf(expression.kernel);
    if (kernel < 0) {
      throw invalid(
          "the compiled program has no kernel for its expression; write the module again from"
              + " Program.of(%s.class)",
          method.method.getDeclaringClass().getSimpleName());
    }
    List<Parameter> parameters = signatures.get(kernel).parameters();
    var callee = new Callee(method.where, kernel, new Signature(method.name, parameters));
    List<ParameterHandler> handlers = handlers(expression.inputs, parameters);
    int epilogue = names.indexOf(expression.epilogue());
    ResultHandler result =
        epilogue < 0
            ? result(parameters, expression.inputs.size(), Access.OVERWRITE)
            : result(signatures.get(epilogue).parameters(), 2, Access.OVERWRITE);
    var tiling = new Tiling(expression, callee, result, epilogue, api);
    return new KernelCaller(callee, handlers, expression.takesRange ? 1 : 0, tiling, api);
  }

  private List<ParameterHandler> handlers(List<Input> inputs, List<Parameter> parameters) {
    var handlers = new ArrayList<ParameterHandler>();
    for (int index = 0; index < inputs.size(); index++) {
      Input input = inputs.get(index);
      Parameter parameter = parameters.get(index);
      ParameterHandler handler =
          noting("parameter '" + parameter.name() + "'", () -> marked(parameter, input));
      if (handler != null) {
        handlers.add(handler);
      }
    }
    return handlers;
  }

  private @Nullable ResultHandler result(List<Parameter> parameters, int index, Access access) {
    var type = method.result;
    return type == null
        ? null
        : noting(
            "its result '" + parameters.get(index).name() + "'",
            () -> new ResultHandler(parameters.get(index), type, access, api));
  }

  private <T> @Nullable T noting(String subject, Supplier<T> choice) {
    try {
      return choice.get();
    } catch (IllegalArgumentException e) {
      faults.add(subject + ": " + e.getMessage());
      return null;
    }
  }

  /** The handler for a parameter's type, with what its annotations add. */
  private ParameterHandler marked(Parameter parameter, Input input) {
    Class<?> raw = input.type().raw();
    Class<?> elements = api.isDeviceArray(raw) ? input.type().argument() : Object.class;
    boolean isOperand = DeclaredMethod.isExpression(method.method) && !input.has(Whole.class);
    // A generated kernel makes an output's zeros itself.
    Access access = isOperand && input.access() == Access.OUT ? Access.OVERWRITE : input.access();
    var spec =
        new ParameterSpec(
            parameter,
            raw,
            DynamicHandler.isNeededFor(elements) ? null : elements,
            access,
            false,
            api);
    ParameterHandler handler = typed(spec, input);
    if (input.has(Whole.class) && !DeclaredMethod.isExpression(method.method)) {
      throw invalid("@Whole is for @Each and @Reduce; remove it");
    }
    Split split = input.declared().getAnnotation(Split.class);
    if (split != null) {
      Handlers.checkSplit(spec);
      long halo = Checks.atLeast(0, split.halo(), "the halo");
      int from = split.haloFrom().isEmpty() ? -1 : integerParameter(split.haloFrom());
      if ((halo > 0 || from >= 0) && !parameter.isReadOnly() && spec.marked() != Access.IN) {
        throw invalid(
            "it has a halo, and may be written; declare it const or mark it @In, and write other"
                + " memory");
      }
      handler = handler.andThen((value, launch) -> launch.split(halo, from));
    }
    if (input.has(Over.class)) {
      return handler.andThen(over(spec, Objects.requireNonNull(signature)));
    }
    return input.isNullable() && spec.takesMemory() && !isOperand ? optional(handler) : handler;
  }

  private int integerParameter(String name) {
    List<Parameter> parameters = signature == null ? List.of() : signature.parameters();
    for (int index = 0; index < parameters.size(); index++) {
      Parameter parameter = parameters.get(index);
      if (parameter.name().equals(name)
          && !parameter.isPointer()
          && parameter.type().name().matches("u?(int|long)")) {
        return index;
      }
    }
    throw invalid("its halo is from '%s', and the kernel has no int or long of that name", name);
  }

  private ParameterHandler typed(ParameterSpec spec, Input input) {
    if (DynamicHandler.isNeededFor(spec.type())) {
      Handlers.checkDirection(spec);
      return new DynamicHandler(spec);
    }
    ParameterHandler handler = Handlers.choose(spec);
    boolean isOpen = api.isDeviceArray(spec.type()) && spec.elements() == null;
    // The JVM does not enforce type variables, so an unchecked cast could bring another type.
    return isOpen || spec.type() != input.declared().getType() ? new DynamicHandler(spec) : handler;
  }

  private static ParameterHandler over(ParameterSpec spec, Signature kernel) {
    Unwrapper api = spec.api();
    if (spec.wanted().equals(Types.OBJECT) && spec.type().isArray()) {
      return (value, launch) -> launch.setRange(api.range(new long[] {Array.getLength(value)}));
    }
    boolean isImage = spec.wanted().kind() == DataType.Kind.IMAGE;
    String type = spec.wanted().name();
    int rank =
        isImage
            ? type.charAt("image".length()) - '0' + (type.contains("array") ? 1 : 0)
            : Rows.rank(spec.type());
    if (!isImage && (!spec.takesMemory() || rank > 3)) {
      throw invalid(
          "@Over needs an image, or an array of up to three dimensions; pass a Range instead");
    }
    // A row may be one element, and the type may leave the rank open. Only a call shows those.
    checkAsked(kernel, Arrays.copyOf(new long[] {1, 2, 2}, rank));
    long stride = isImage ? 0 : Handlers.elementSize(spec.parameter());
    return (value, launch) -> {
      if (!isImage
          && launch.argument(launch.argumentCount() - 1) instanceof Argument.Null
          && value instanceof Object[]) {
        throw invalid(
            "its rows differ in length or are not distinct, so it has no shape; pass a Range");
      }
      long[] shape =
          isImage
              ? api.image(api.unwrap(value).value()).size()
              : launch.region(launch.argumentCount() - 1).shape(stride);
      checkAsked(kernel, shape);
      launch.setRange(api.range(shape));
    };
  }

  /** Items that a kernel cannot tell apart would all do the same elements, and leave the rest. */
  private static void checkAsked(Signature kernel, long[] shape) {
    for (int dimension = 0; shape.length > 1 && dimension < shape.length; dimension++) {
      if (shape[dimension] > 1 && (kernel.dimensions().getAsInt() & (1 << dimension)) == 0) {
        throw invalid(
            "@Over gives a range of %s dimensions, and the kernel never asks for"
                + " get_global_id(%s); use that in its index, or pass a Range instead",
            shape.length, dimension);
      }
    }
  }

  private static ParameterHandler optional(ParameterHandler present) {
    return new ParameterHandler() {
      @Override
      public void add(Object value, Launch launch) {
        present.add(value, launch);
      }

      @Override
      public boolean addNull(Launch launch) {
        launch.add(new Argument.Null());
        return true;
      }
    };
  }
}
