package io.kernelbind.cli;

import io.kernelbind.KernelMethod;
import io.kernelbind.Source;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The classes whose methods are kernels. */
final class KernelClasses {
  private KernelClasses() {}

  static boolean isOne(Class<?> type) {
    return kernelsOf(type).findAny().isPresent();
  }

  /** Whether a type that the user named is to be taken as one, and not as an interface to bind. */
  static boolean standsAlone(Class<?> type) {
    return !type.isInterface() || (isOne(type) && !BoundInterfaces.isOne(type));
  }

  /** The class that the {@link Source} of an interface names, if it names one. */
  static Stream<Class<?>> namedBy(Class<?> type) {
    return BoundInterfaces.sourceOwners(type)
        .flatMap(owner -> Stream.of(owner.getAnnotationsByType(Source.class)))
        .<Class<?>>map(Source::java)
        .filter(named -> named != void.class);
  }

  /** Those among some types that are not reached through another of them. */
  static List<Class<?>> unnamedAmong(Collection<Class<?>> types) {
    Set<Class<?>> named =
        types.stream()
            .filter(type -> type.getTypeParameters().length == 0)
            .flatMap(KernelClasses::namedBy)
            .collect(Collectors.toSet());
    Set<String> forwarders =
        types.stream()
            .flatMap(KernelClasses::kernelsOf)
            .filter(method -> Modifier.isStatic(method.getModifiers()))
            .map(method -> method.getDeclaringClass().getName() + "." + method.getName())
            .collect(Collectors.toSet());
    return types.stream()
        .filter(type -> !named.contains(type))
        .filter(type -> !kernelsOf(type).allMatch(method -> isForwardedTo(method, forwarders)))
        .toList();
  }

  /**
   * Scala's {@code Name$} and Kotlin's {@code Name$Companion} have the annotation on an instance
   * method, and the kernel is the static method of {@code Name} that calls it.
   */
  private static boolean isForwardedTo(Method method, Set<String> forwarders) {
    String outer = method.getDeclaringClass().getName().replaceFirst("\\$[^$]*$", "");
    return !Modifier.isStatic(method.getModifiers())
        && forwarders.contains(outer + "." + method.getName());
  }

  private static Stream<Method> kernelsOf(Class<?> type) {
    return Stream.of(type.getDeclaredMethods())
        .filter(method -> method.isAnnotationPresent(KernelMethod.class));
  }
}
