package com.aparapi.device;

import com.aparapi.opencl.OpenCL;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** All that reflection says of a user's interface, found once: what each of its methods does. */
final class Interface {
  /** What one method does on a binding. */
  interface Action {
    @Nullable Object run(BindingHandler binding, Object proxy, @Nullable Object[] arguments)
        throws Throwable;
  }

  private static final ClassValue<Interface> KNOWN =
      new ClassValue<>() {
        @Override
        protected Interface computeValue(Class<?> type) {
          return new Interface(type);
        }
      };

  private final Map<Method, Action> actions = new HashMap<>();
  private final List<KernelMethod> kernelMethods = new ArrayList<>();
  private final Sources sources;

  private Interface(Class<?> type) {
    if (!type.isInterface() || !OpenCL.class.isAssignableFrom(type)) {
      throw new IllegalArgumentException(
          type.getName() + " cannot be bound. It must be an interface that extends OpenCL.");
    }
    sources = new Sources(type);
    for (Method method : type.getMethods()) {
      if (!Modifier.isStatic(method.getModifiers())) {
        actions.put(method, actionOf(method));
      }
    }
  }

  static Interface of(Class<?> type) {
    return KNOWN.get(Objects.requireNonNull(type, "type"));
  }

  Sources sources() {
    return sources;
  }

  List<KernelMethod> kernelMethods() {
    return kernelMethods;
  }

  Action action(Method method) {
    Action action = actions.get(method);
    return action != null ? action : objectAction(method);
  }

  private Action actionOf(Method method) {
    if (method.isDefault() && method.getDeclaringClass() != OpenCL.class) {
      return defaultAction(method);
    }
    if (declares(OpenCL.class, method) || declares(AutoCloseable.class, method)) {
      return builtInAction(method);
    }
    if (declares(Object.class, method)) {
      return objectAction(method);
    }
    MethodHandle kotlinBody = kotlinBody(method);
    if (kotlinBody != null) {
      return calling(kotlinBody);
    }
    int index = kernelMethods.size();
    kernelMethods.add(new KernelMethod(method));
    return (binding, proxy, arguments) -> {
      binding.call(index, arguments);
      return proxy;
    };
  }

  private static boolean declares(Class<?> owner, Method method) {
    return Arrays.stream(owner.getMethods())
        .anyMatch(
            own ->
                own.getName().equals(method.getName())
                    && Arrays.equals(own.getParameterTypes(), method.getParameterTypes()));
  }

  private static Action builtInAction(Method method) {
    return switch (method.getName()) {
      case "getProfileInfo" -> (binding, proxy, arguments) -> binding.profileInfo();
      case "dispose", "close" ->
          (binding, proxy, arguments) -> {
            if (arguments.length == 0) {
              binding.dispose();
            } else {
              binding.release(arguments[0]);
            }
            return proxy;
          };
      default ->
          (binding, proxy, arguments) -> {
            binding.checkOpen(method.getName());
            return proxy;
          };
    };
  }

  private static Action objectAction(Method method) {
    return switch (method.getName()) {
      case "equals" -> (binding, proxy, arguments) -> proxy == arguments[0];
      case "hashCode" -> (binding, proxy, arguments) -> System.identityHashCode(proxy);
      case "toString" -> (binding, proxy, arguments) -> binding.toString();
      default -> throw new AssertionError(method);
    };
  }

  private static Action defaultAction(Method method) {
    Class<?> owner = method.getDeclaringClass();
    try {
      return calling(privateLookup(owner).unreflectSpecial(method, owner));
    } catch (IllegalAccessException notOpen) {
      // This way needs a public interface in an exported package, where the first needs an open
      // one.
      return (binding, proxy, arguments) -> {
        try {
          return InvocationHandler.invokeDefault(proxy, method, arguments);
        } catch (IllegalAccessException e) {
          throw new IllegalStateException(
              "Cannot call %s.%s. Add `opens %s;` to its module."
                  .formatted(owner.getName(), method.getName(), owner.getPackageName()),
              e);
        }
      };
    }
  }

  /** Kotlin may compile a method with a body as an abstract one, and the body in a nested class. */
  private static @Nullable MethodHandle kotlinBody(Method method) {
    Class<?> owner = method.getDeclaringClass();
    MethodType type =
        MethodType.methodType(method.getReturnType(), method.getParameterTypes())
            .insertParameterTypes(0, owner);
    for (Class<?> nested : owner.getDeclaredClasses()) {
      if (nested.getSimpleName().equals("DefaultImpls")) {
        try {
          return privateLookup(nested).findStatic(nested, method.getName(), type);
        } catch (NoSuchMethodException | IllegalAccessException none) {
          return null;
        }
      }
    }
    return null;
  }

  private static MethodHandles.Lookup privateLookup(Class<?> type) throws IllegalAccessException {
    Interface.class.getModule().addReads(type.getModule());
    return MethodHandles.privateLookupIn(type, MethodHandles.lookup());
  }

  /** The handle takes the proxy, then the method's arguments. */
  private static Action calling(MethodHandle handle) {
    MethodHandle spread =
        handle
            .asFixedArity()
            .asSpreader(Object[].class, handle.type().parameterCount() - 1)
            .asType(MethodType.methodType(Object.class, Object.class, Object[].class));
    return (binding, proxy, arguments) -> (Object) spread.invokeExact(proxy, arguments);
  }
}
