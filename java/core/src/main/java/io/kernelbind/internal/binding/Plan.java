package io.kernelbind.internal.binding;

import io.kernelbind.MismatchException;
import io.kernelbind.internal.BoundedCache;
import io.kernelbind.internal.binding.KernelCaller.KernelMethod;
import io.kernelbind.internal.program.Signature;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Makes the plan of an interface: its kernel methods, each checked against its kernel. */
final class Plan {
  /** Reflection happens once for an interface and a set of signatures. */
  private static final ClassValue<BoundedCache<List<Signature>, Map<Method, KernelMethod>>> RECENT =
      new ClassValue<>() {
        @Override
        protected BoundedCache<List<Signature>, Map<Method, KernelMethod>> computeValue(
            Class<?> type) {
          return new BoundedCache<>(8, 0);
        }
      };

  private Plan() {}

  /**
   * Checks an interface, or finds the plan from an earlier check.
   *
   * @param origin what messages call the program
   * @throws MismatchException with every method that is wrong
   */
  static Map<Method, KernelMethod> of(
      Class<?> type, List<Signature> signatures, String origin, Unwrapper api) {
    Map<Method, KernelMethod> known = RECENT.get(type).get(signatures);
    if (known != null) {
      return known;
    }
    var methods = new HashMap<Method, KernelMethod>();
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
    RECENT.get(type).put(signatures, methods, 0);
    return methods;
  }
}
