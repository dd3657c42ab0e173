package io.kernelbind;

import static java.util.stream.Collectors.joining;

import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** The kernel methods of an interface, each checked against its kernel. Immutable. */
final class Plan {
  private static final int MOST_KEPT = 8;

  /** Reflection happens once for an interface and a set of signatures. */
  private static final ClassValue<List<Plan>> RECENT =
      new ClassValue<>() {
        @Override
        protected List<Plan> computeValue(Class<?> type) {
          return new CopyOnWriteArrayList<>();
        }
      };

  enum Result {
    NOTHING,
    BINDING,
    FUTURE
  }

  record Step(Entry entry, Result result) {}

  private final List<Signature> signatures;
  private final Map<Method, Step> steps = new HashMap<>();

  /**
   * @throws MismatchException with every method that is wrong
   */
  static Plan of(Class<?> type, List<Signature> signatures, Program program) {
    List<Plan> recent = RECENT.get(type);
    for (Plan plan : recent) {
      if (plan.signatures.equals(signatures)) {
        return plan;
      }
    }
    var plan = new Plan(type, signatures, program);
    if (recent.size() >= MOST_KEPT) {
      recent.clear();
    }
    recent.add(plan);
    return plan;
  }

  private Plan(Class<?> type, List<Signature> signatures, Program program) {
    this.signatures = signatures;
    var generics = new Generics(type);
    var mismatches = new LinkedHashMap<Method, String>();
    Method[] methods = type.getMethods();
    Arrays.sort(methods, Comparator.comparing(Method::getName).thenComparing(Method::toString));
    for (Method method : methods) {
      if (Binder.isKernel(method)) {
        var check = new Check(type, method, generics, signatures);
        Step step = check.step();
        if (step != null && check.faults.isEmpty()) {
          steps.put(method, step);
        } else {
          mismatches.put(method, check.report());
        }
      }
    }
    if (!mismatches.isEmpty()) {
      throw new MismatchException(
          type.getName() + " does not match the kernels of " + program.origin() + ":", mismatches);
    }
  }

  /** Null for a method that is no kernel. */
  @Nullable Step step(Method method) {
    return steps.get(method);
  }

  /** Compares one method with its kernel. */
  private static final class Check {
    final List<String> faults = new ArrayList<>();
    private final Class<?> type;
    private final Method method;
    private final Generics generics;
    private final List<Signature> signatures;
    private final String name;
    private final int kernel;

    Check(Class<?> type, Method method, Generics generics, List<Signature> signatures) {
      this.type = type;
      this.method = method;
      this.generics = generics;
      this.signatures = signatures;
      Name named = method.getAnnotation(Name.class);
      this.name = named == null ? method.getName() : named.value();
      this.kernel = Session.names(signatures).indexOf(name);
    }

    @Nullable Step step() {
      Result result = result();
      Type[] types = method.getGenericParameterTypes();
      boolean ranged = types.length > 0 && generics.erase(types[0]) == Range.class;
      if (!ranged) {
        faults.add("its first parameter must be a Range");
      }
      if (kernel < 0) {
        faults.add(
            Nearest.noSuchKernel(name, Session.names(signatures))
                + ". Rename the method, or give it a @Name");
        return null;
      }
      List<Parameter> parameters = signatures.get(kernel).parameters();
      int first = ranged ? 1 : 0;
      if (types.length - first != parameters.size()) {
        faults.add(
            "it has "
                + (types.length - first)
                + " parameters after the Range, and the kernel has "
                + parameters.size());
        return null;
      }
      var marks = new ArrayList<@Nullable Access>();
      for (int index = 0; index < parameters.size(); index++) {
        Access mark = mark(first + index);
        marks.add(mark);
        compare(parameters.get(index), types[first + index], mark);
      }
      String where = type.getSimpleName() + "." + method.getName();
      return new Step(
          new Entry(where, kernel, signatures.get(kernel), Collections.unmodifiableList(marks)),
          result);
    }

    private Result result() {
      Class<?> returned = generics.erase(method.getGenericReturnType());
      Class<?> promised = generics.argument(method.getGenericReturnType());
      if (returned == CompletableFuture.class
          && (promised == Void.class || promised == Object.class)) {
        return Result.FUTURE;
      }
      if (returned != void.class && !returned.isAssignableFrom(type)) {
        faults.add(
            "it must return void, "
                + type.getSimpleName()
                + " or CompletableFuture<Void>; results come back in arrays");
      }
      return returned == void.class ? Result.NOTHING : Result.BINDING;
    }

    private @Nullable Access mark(int index) {
      var parameter = method.getParameters()[index];
      boolean in = parameter.isAnnotationPresent(In.class);
      boolean out = parameter.isAnnotationPresent(Out.class);
      return in && out ? Access.IN_OUT : in ? Access.IN : out ? Access.OUT : null;
    }

    private void compare(Parameter parameter, Type declared, @Nullable Access mark) {
      Class<?> raw = generics.erase(declared);
      Class<?> elements =
          DeviceArray.class.isAssignableFrom(raw) ? generics.argument(declared) : Object.class;
      String fault =
          Conformance.isOpen(raw)
              ? null
              : Conformance.fault(
                  parameter, raw, Conformance.isOpen(elements) ? null : elements, false);
      fault = fault != null ? fault : Conformance.fault(parameter, mark);
      if (fault != null) {
        faults.add("parameter '" + parameter.name() + "': " + fault);
      }
    }

    String report() {
      var parameters = new ArrayList<String>();
      for (var parameter : method.getParameters()) {
        parameters.add(
            (parameter.isAnnotationPresent(In.class) ? "@In " : "")
                + (parameter.isAnnotationPresent(Out.class) ? "@Out " : "")
                + show(parameter.getParameterizedType())
                + (parameter.isNamePresent() ? " " + parameter.getName() : ""));
      }
      String java =
          show(method.getGenericReturnType())
              + " "
              + method.getName()
              + "("
              + String.join(", ", parameters)
              + ")";
      return faults.stream()
              .map(fault -> type.getSimpleName() + "." + method.getName() + ": " + fault)
              .collect(joining("\n"))
          + "\n    Java:   "
          + java
          + (kernel < 0 ? "" : "\n    OpenCL: " + signatures.get(kernel));
    }

    private String show(Type declared) {
      Class<?> argument = generics.argument(declared);
      return generics.erase(declared).getSimpleName()
          + (argument == Object.class ? "" : "<" + argument.getSimpleName() + ">");
    }
  }
}
