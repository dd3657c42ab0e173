package io.kernelbind.internal.translation;

import io.kernelbind.Placement;
import io.kernelbind.internal.jni.Dialogue.Answer;
import io.kernelbind.internal.jni.Dialogue.Home;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;

/** Passes the compiler's questions on to the rule of a class's {@link Placement}. */
final class Placements {
  private Placements() {}

  static Answer locate(Field field) throws ReflectiveOperationException {
    Placement.Rule rule = ruleOf(field.getDeclaringClass());
    Home home = rule == null ? Home.ALL : Home.valueOf(rule.homeOf(field).name());
    int length =
        rule != null && home == Home.ITEM && field.getType().isArray() ? rule.lengthOf(field) : 0;
    return length < 0
        ? new Answer.Unknown("each item's own " + field.getName() + " has no length. Give it one.")
        : new Answer.Placed(home, length);
  }

  static boolean omits(Class<?> owner, String name, String descriptor)
      throws ReflectiveOperationException {
    Placement.Rule rule = ruleOf(owner);
    if (rule == null) {
      return false;
    }
    for (Method method : owner.getDeclaredMethods()) {
      if (method.getName().equals(name)
          && MethodType.methodType(method.getReturnType(), method.getParameterTypes())
              .descriptorString()
              .equals(descriptor)) {
        return rule.omits(method);
      }
    }
    return false;
  }

  private static Placement.@Nullable Rule ruleOf(Class<?> type)
      throws ReflectiveOperationException {
    Placement mark = type.getAnnotation(Placement.class);
    return mark == null
        ? null
        : Members.unlocked(mark.value().getDeclaredConstructor()).newInstance();
  }
}
