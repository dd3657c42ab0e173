package io.kernelbind.internal.binding;

import io.kernelbind.internal.Checks;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Runs the default methods of a bound interface, even one that is not public. */
public final class DefaultMethods {
  private static final Module OWN = DefaultMethods.class.getModule();

  /**
   * {@link InvocationHandler#invokeDefault} is only for where we cannot look: it refuses interfaces
   * that are not public, and on JDK 17 it keeps their class loader alive.
   */
  private static final ClassValue<Map<Method, MethodHandle>> HANDLES =
      new ClassValue<>() {
        @Override
        protected Map<Method, MethodHandle> computeValue(Class<?> type) {
          var handles = new HashMap<Method, MethodHandle>();
          for (Method method : type.getMethods()) {
            Class<?> owner = method.getDeclaringClass();
            if (method.isDefault()
                && (owner.getModule().isOpen(owner.getPackageName(), OWN) || !isVisible(owner))) {
              handles.put(method, handle(method));
            }
          }
          return handles;
        }
      };

  private final Map<Method, MethodHandle> handles;

  /**
   * @throws IllegalArgumentException if a package must be opened first
   */
  public DefaultMethods(Class<?> type) {
    handles = HANDLES.get(type);
  }

  public @Nullable Object invoke(Object proxy, Method method, @Nullable Object[] arguments)
      throws Throwable {
    MethodHandle handle = handles.get(method);
    return handle == null
        ? InvocationHandler.invokeDefault(proxy, method, arguments)
        : handle.invokeExact(proxy, arguments);
  }

  private static boolean isVisible(Class<?> type) {
    return Modifier.isPublic(type.getModifiers())
        && type.getModule().isExported(type.getPackageName(), OWN);
  }

  private static MethodHandle handle(Method method) {
    Class<?> owner = method.getDeclaringClass();
    OWN.addReads(owner.getModule());
    try {
      return MethodHandles.privateLookupIn(owner, MethodHandles.lookup())
          .unreflectSpecial(method, owner)
          .asFixedArity()
          .asSpreader(Object[].class, method.getParameterCount())
          .asType(MethodType.methodType(Object.class, Object.class, Object[].class));
    } catch (IllegalAccessException e) {
      throw new IllegalArgumentException(
          "The default method %s.%s cannot be reached. %s"
              .formatted(
                  owner.getName(),
                  method.getName(),
                  Checks.howToOpen(owner.getModule(), owner.getPackageName())),
          e);
    }
  }
}
