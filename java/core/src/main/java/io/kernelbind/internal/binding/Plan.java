package io.kernelbind.internal.binding;

import io.kernelbind.MismatchException;
import io.kernelbind.internal.binding.KernelCaller.KernelMethod;
import io.kernelbind.internal.program.Signature;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** The kernel methods of an interface, each checked against its kernel. Immutable. */
public final class Plan {
  private static final int MOST_KEPT = 8;

  /** Reflection happens once for an interface and a set of signatures. */
  private static final ClassValue<List<Plan>> RECENT =
      new ClassValue<>() {
        @Override
        protected List<Plan> computeValue(Class<?> type) {
          return new CopyOnWriteArrayList<>();
        }
      };

  private final List<Signature> signatures;
  private final Map<Method, KernelMethod> methods = new HashMap<>();

  /**
   * Checks an interface, or finds the plan from an earlier check.
   *
   * @param origin what messages call the program
   * @throws MismatchException with every method that is wrong
   */
  public static Plan of(Class<?> type, List<Signature> signatures, String origin, Unwrapper api) {
    List<Plan> recent = RECENT.get(type);
    for (Plan plan : recent) {
      if (plan.signatures.equals(signatures)) {
        return plan;
      }
    }
    var plan = new Plan(type, signatures, origin, api);
    if (recent.size() >= MOST_KEPT) {
      recent.clear();
    }
    recent.add(plan);
    return plan;
  }

  private Plan(Class<?> type, List<Signature> signatures, String origin, Unwrapper api) {
    this.signatures = signatures;

    var mismatches = new LinkedHashMap<Method, String>();
    for (DeclaredMethod declared : DeclaredMethod.allOf(type)) {
      var parser = new MethodParser(declared, signatures, api);
      KernelMethod parsed = parser.parse();
      if (parsed == null) {
        mismatches.put(declared.method, parser.report());
      } else {
        methods.put(declared.method, parsed);
      }
    }
    if (!mismatches.isEmpty()) {
      String heading = type.getName() + " does not match the kernels of " + origin + ":";
      throw new MismatchException(heading, mismatches);
    }
  }

  /** Null for a method that is no kernel. */
  @Nullable KernelMethod get(Method method) {
    return methods.get(method);
  }
}
