package io.kernelbind.internal.binding;

import io.kernelbind.internal.program.Appendix;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Stream;

/** Gathers the kernels for the expressions of an interface, and the structs for their records. */
public final class Expressions {
  private Expressions() {}

  public static boolean areIn(Class<?> type) {
    return Stream.of(type.getMethods()).anyMatch(DeclaredMethod::isExpression);
  }

  public static Appendix gather(Class<?> type, Unwrapper api) {
    var structs = new LinkedHashMap<String, Appendix.Struct>();
    var kernels = new HashSet<String>();
    var functions = new ArrayList<Appendix.Function>();
    boolean mends = false;
    for (DeclaredMethod method : DeclaredMethod.allOf(type)) {
      try {
        if (DeclaredMethod.isExpression(method.method)) {
          var expression = new Expression(method, api);
          if (kernels.add(expression.kernel)) {
            functions.addAll(new ExpressionText(expression).functions());
          }
          expression.structs.all.forEach(
              struct -> structs.merge(struct.name(), struct, Structs::shared));
          mends |= expression.flawInOldModules() != null;
        }
      } catch (IllegalArgumentException e) {
        // Binding reports it, together with every other method that is wrong.
      }
    }
    return new Appendix(List.of(), List.copyOf(structs.values()), List.copyOf(functions), mends);
  }
}
