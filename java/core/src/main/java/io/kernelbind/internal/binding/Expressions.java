package io.kernelbind.internal.binding;

import io.kernelbind.internal.program.Appendix;
import io.kernelbind.internal.source.LineMap;
import java.lang.reflect.RecordComponent;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gathers the kernels for the expressions of an interface, and the structs for their records. */
public final class Expressions {
  private static final ClassValue<AtomicReference<@Nullable Appendix>> KNOWN =
      new ClassValue<>() {
        @Override
        protected AtomicReference<@Nullable Appendix> computeValue(Class<?> type) {
          return new AtomicReference<>();
        }
      };

  private final Map<String, String> structs = new LinkedHashMap<>();
  private final Set<Class<?>> seen = new HashSet<>();
  private final Map<String, String> kernels = new LinkedHashMap<>();

  private Expressions() {}

  public static boolean areIn(Class<?> type) {
    return Stream.of(type.getMethods()).anyMatch(DeclaredMethod::isExpression);
  }

  public static Appendix of(Class<?> type, Unwrapper api) {
    Appendix known = KNOWN.get(type).get();
    if (known == null) {
      known = areIn(type) ? new Expressions().gather(type, api) : Appendix.NONE;
      KNOWN.get(type).set(known);
    }
    return known;
  }

  private Appendix gather(Class<?> type, Unwrapper api) {
    for (DeclaredMethod method : DeclaredMethod.allOf(type)) {
      try {
        if (DeclaredMethod.isExpression(method.method)) {
          var expression = new Expression(method, api);
          kernels.putIfAbsent(expression.kernel, new ExpressionText(expression).toString());
          expression.records.forEach(record -> define(record, ExpressionText.atStart(expression)));
        }
      } catch (IllegalArgumentException e) {
        // Binding reports it, together with every other method that is wrong.
      }
    }
    return new Appendix(structs, String.join("", kernels.values()));
  }

  /** Of two records with one name the first gives the struct, which binding compares with both. */
  private void define(Class<?> record, String place) {
    if (!seen.add(record)) {
      return;
    }
    String definition;
    try {
      var fields = new StringBuilder();
      for (RecordComponent component : record.getRecordComponents()) {
        if (component.getType().isRecord()) {
          define(component.getType(), place);
        }
        fields
            .append(ExpressionText.stored(Expression.nameOf(component.getType())))
            .append(' ')
            .append(component.getName())
            .append("; ");
      }
      definition = "typedef struct { " + fields + "} " + record.getSimpleName() + ";";
    } catch (IllegalArgumentException e) {
      definition =
          LineMap.error(
              record.getSimpleName()
                  + " has a component that is no primitive or record; declare its struct in the"
                  + " @Source");
    }
    structs.putIfAbsent(record.getSimpleName(), place + definition + "\n");
  }
}
