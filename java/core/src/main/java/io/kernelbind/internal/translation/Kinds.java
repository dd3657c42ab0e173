package io.kernelbind.internal.translation;

import io.kernelbind.internal.jni.Dialogue.ClassName;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Numbers the classes of one translation, and its enums' constants. Nothing is added once that has
 * ended, and then any thread may read it.
 */
final class Kinds {
  /** The kind of an object that the code has never heard of. */
  static final int STRANGE = Integer.MAX_VALUE;

  private final List<Class<?>> classes = new ArrayList<>();
  private final IdentityHashMap<Object, Integer> kinds = new IdentityHashMap<>();
  private final List<@Nullable ClassLoader> loaders = new ArrayList<>();

  /** The classes that JShell or a debugger may redefine, and how often that had been done. */
  private final List<Class<?>> changeable = new ArrayList<>();

  private int redefinitions;

  /** As a class file has it. A lambda's own name differs from one run to the next. */
  static String nameOf(Class<?> type) {
    String name = type.getName().replace('.', '/');
    int lambda = type.isHidden() ? name.indexOf("$$Lambda") : -1;
    return lambda < 0 ? name : name.substring(0, lambda) + "$Lambda";
  }

  ClassName describe(Class<?> type) {
    if (kinds.putIfAbsent(type, classes.size() + 1) == null) {
      classes.add(type);
      if (type.getClassLoader() != null && !type.isHidden() && !type.isArray()) {
        changeable.add(type);
        redefinitions += Members.redefinitions(type);
      }
    }
    if (!loaders.contains(type.getClassLoader())) {
      loaders.add(type.getClassLoader());
    }
    int loader = loaders.indexOf(type.getClassLoader());
    return new ClassName(
        ofClass(type) - 1, nameOf(type), loader, Throwable.class.isAssignableFrom(type));
  }

  /** Whether each class still has the code that it had. */
  boolean areCurrent() {
    int now = 0;
    for (Class<?> type : changeable) {
      now += Members.redefinitions(type);
    }
    return now == redefinitions;
  }

  void addConstant(Object constant, int place) {
    kinds.put(constant, ~place);
  }

  /** Of all its classes, one whose loader has the most ancestors, and so is likely to go first. */
  Class<?> youngest() {
    return Collections.max(classes, Comparator.comparingInt(type -> depth(type.getClassLoader())));
  }

  /**
   * Whether the loader of that one has all the others as its ancestors, and so keeps them anyway.
   */
  boolean areOneFamily() {
    var strangers = new ArrayList<>(loaders);
    for (ClassLoader it = youngest().getClassLoader(); it != null; it = it.getParent()) {
      strangers.remove(it);
    }
    return strangers.stream().allMatch(Objects::isNull);
  }

  private static int depth(@Nullable ClassLoader loader) {
    return loader == null ? 0 : 1 + depth(loader.getParent());
  }

  Class<?> numbered(int number) {
    return classes.get(number);
  }

  @Nullable Class<?> named(String name) {
    return classes.stream().filter(it -> it.getName().equals(name)).findFirst().orElse(null);
  }

  int ofClass(Class<?> type) {
    return kinds.getOrDefault(type, STRANGE);
  }

  int of(@Nullable Object object) {
    if (object == null) {
      return 0;
    }
    return kinds.getOrDefault(object instanceof Enum<?> ? object : object.getClass(), STRANGE);
  }

  /**
   * Adds all the classes that a declared type allows, as far as it names them. Returns false if it
   * allows others too.
   */
  static boolean addPermitted(Class<?> type, Set<Class<?>> found) {
    if (type.isSealed() && !type.isEnum()) {
      boolean isClosed = true;
      for (Class<?> permitted : type.getPermittedSubclasses()) {
        isClosed &= addPermitted(permitted, found);
      }
      if (isConcrete(type)) {
        found.add(type);
      }
      return isClosed;
    }
    Class<?> element = type;
    while (element.isArray()) {
      element = element.getComponentType();
    }
    boolean isClosed = element.isEnum() || Modifier.isFinal(element.getModifiers());
    if (isClosed) {
      found.add(type);
    }
    return isClosed;
  }

  static boolean isConcrete(Class<?> type) {
    return type.isArray() || !Modifier.isAbstract(type.getModifiers());
  }
}
