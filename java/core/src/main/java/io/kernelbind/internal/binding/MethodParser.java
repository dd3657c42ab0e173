package io.kernelbind.internal.binding;

import static java.util.stream.Collectors.joining;

import io.kernelbind.In;
import io.kernelbind.Name;
import io.kernelbind.Out;
import io.kernelbind.Parameter;
import io.kernelbind.Range;
import io.kernelbind.internal.Checks;
import io.kernelbind.internal.call.Callee;
import io.kernelbind.internal.jni.Protocol.Access;
import io.kernelbind.internal.program.Signature;
import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Compares one method with its kernel, and chooses its handlers. */
final class MethodParser {
  private final List<String> faults = new ArrayList<>();
  private final Class<?> type;
  private final Method method;
  private final Generics generics;
  private final List<Signature> signatures;
  private final Unwrapper api;
  private final String where;
  private int kernel;

  MethodParser(
      Class<?> type, Method method, Generics generics, List<Signature> signatures, Unwrapper api) {
    this.type = type;
    this.method = method;
    this.generics = generics;
    this.signatures = signatures;
    this.api = api;
    this.where = type.getSimpleName() + "." + method.getName();
  }

  /** Returns null if there is anything to {@link #report}. */
  @Nullable KernelMethod parse() {
    KernelMethod.Result result = result();
    Type[] types = method.getGenericParameterTypes();
    int first = types.length > 0 && generics.erase(types[0]) == Range.class ? 1 : 0;
    if (first == 0) {
      faults.add("its first parameter must be a Range");
    }
    Name named = method.getAnnotation(Name.class);
    String name = named == null ? method.getName() : named.value();
    List<String> names = signatures.stream().map(Signature::name).toList();
    kernel = names.indexOf(name);
    if (kernel < 0) {
      faults.add(Nearest.noSuchKernel(name, names) + ". Rename the method, or give it a @Name");
      return null;
    }
    List<Parameter> parameters = signatures.get(kernel).parameters();
    if (types.length - first != parameters.size()) {
      String given = Checks.count(types.length - first, "parameter");
      faults.add("it has " + given + " after the Range, and the kernel has " + parameters.size());
      return null;
    }
    var handlers = new ArrayList<ParameterHandler>();
    for (int index = 0; index < parameters.size(); index++) {
      try {
        handlers.add(handler(parameters.get(index), method.getParameters()[first + index]));
      } catch (IllegalArgumentException e) {
        faults.add("parameter '" + parameters.get(index).name() + "': " + e.getMessage());
      }
    }
    var callee = new Callee(where, kernel, signatures.get(kernel));
    return faults.isEmpty()
        ? new KernelMethod(new KernelCaller(callee, handlers, api), result)
        : null;
  }

  private KernelMethod.Result result() {
    Class<?> returned = generics.erase(method.getGenericReturnType());
    Class<?> promised = generics.argument(method.getGenericReturnType());
    if (returned == CompletableFuture.class
        && (promised == Void.class || promised == Object.class)) {
      return KernelMethod.Result.FUTURE;
    }
    if (returned != void.class && !returned.isAssignableFrom(type)) {
      faults.add(
          "it must return void, %s or CompletableFuture<Void>; results come back in arrays"
              .formatted(type.getSimpleName()));
    }
    return returned == void.class ? KernelMethod.Result.NOTHING : KernelMethod.Result.BINDING;
  }

  private ParameterHandler handler(Parameter parameter, java.lang.reflect.Parameter declared) {
    boolean in = declared.isAnnotationPresent(In.class);
    boolean out = declared.isAnnotationPresent(Out.class);
    Access marked = in && out ? Access.IN_OUT : in ? Access.IN : out ? Access.OUT : null;
    Class<?> raw = generics.erase(declared.getParameterizedType());
    boolean isDeviceArray = api.isDeviceArray(raw);
    Class<?> elements =
        isDeviceArray ? generics.argument(declared.getParameterizedType()) : Object.class;
    var spec =
        new ParameterSpec(
            parameter,
            raw,
            DynamicHandler.isNeededFor(elements) ? null : elements,
            marked,
            false,
            api);
    if (DynamicHandler.isNeededFor(raw)) {
      Handlers.checkDirection(spec);
      return new DynamicHandler(spec);
    }
    ParameterHandler handler = Handlers.choose(spec);
    // The JVM does not enforce type arguments, so an unchecked cast could bring another type.
    return isDeviceArray || raw != declared.getType() ? new DynamicHandler(spec) : handler;
  }

  String report() {
    var parameters = new StringJoiner(", ", "(", ")");
    for (var parameter : method.getParameters()) {
      parameters.add(
          (parameter.isAnnotationPresent(In.class) ? "@In " : "")
              + (parameter.isAnnotationPresent(Out.class) ? "@Out " : "")
              + show(parameter.getParameterizedType())
              + (parameter.isNamePresent() ? " " + parameter.getName() : ""));
    }
    String java = show(method.getGenericReturnType()) + " " + method.getName() + parameters;
    return faults.stream().map(fault -> where + ": " + fault).collect(joining("\n"))
        + ("\n    Java:   " + java)
        + (kernel < 0 ? "" : "\n    OpenCL: " + signatures.get(kernel));
  }

  private String show(Type declared) {
    Class<?> argument = generics.argument(declared);
    return generics.erase(declared).getSimpleName()
        + (argument == Object.class ? "" : "<" + argument.getSimpleName() + ">");
  }
}
