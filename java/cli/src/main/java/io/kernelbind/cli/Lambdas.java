package io.kernelbind.cli;

import io.kernelbind.Device;
import io.kernelbind.Parallel;
import io.kernelbind.cli.ClassFile.Member;
import java.io.IOException;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The lambdas and method references that some classes give to a {@link Parallel}. */
final class Lambdas {
  private final ClassLoader loader;
  private final Set<Member> targets = new LinkedHashSet<>();

  // The names of the classes that are there, that are made or hold a lambda, and that are extended.
  private final Set<String> defined = new HashSet<>();
  private final Set<String> used = new HashSet<>();
  private final Set<String> extended = new HashSet<>();

  /** The loader must see all that is added. */
  Lambdas(ClassLoader loader) {
    this.loader = loader;
  }

  /** Adds those of the wanted classes in a folder or a jar. */
  void addFrom(Path root, Predicate<String> wanted) throws IOException {
    if (Files.isDirectory(root)) {
      addUnder(root, wanted);
      return;
    }
    try (FileSystem jar = FileSystems.newFileSystem(root)) {
      addUnder(jar.getPath("/"), wanted);
    }
  }

  private void addUnder(Path root, Predicate<String> wanted) throws IOException {
    for (Path path : BoundInterfaces.classFilesUnder(root)) {
      ClassFile.of(Files.readAllBytes(path)).ifPresent(file -> add(file, wanted));
    }
  }

  private void add(ClassFile file, Predicate<String> wanted) {
    defined.add(file.name);
    extended.add(file.parent);
    List<Member> called = file.methodsCalled();
    called.stream().filter(it -> it.name().equals("<init>")).forEach(it -> used.add(it.owner()));
    if (wanted.test(file.name.replace('/', '.'))
        && called.stream().anyMatch(it -> it.owner().equals(LambdaFlow.PARALLEL))) {
      used.add(file.name);
      file.methods.forEach(method -> targets.addAll(LambdaFlow.of(file, method)));
    }
  }

  int count() {
    return targets.size();
  }

  /** A call may ask for fast arithmetic, which a device never refuses for its bits. */
  void check(Device device, Failures failures) {
    if (targets.isEmpty()) {
      return;
    }
    Set<Class<?>> exact = exactClasses();
    try (Parallel parallel = Parallel.on(device)) {
      for (Method method : methods()) {
        try {
          parallel.fastMath().verify(method, exact);
        } catch (RuntimeException e) {
          failures.ofType(method.getDeclaringClass(), e);
        }
      }
    }
  }

  /** Those with no subclass here, but for public ones that may be there only to be extended. */
  private Set<Class<?>> exactClasses() {
    Set<Class<?>> exact = new HashSet<>();
    for (String name : defined) {
      load(name)
          .filter(type -> !extended.contains(name) && !Modifier.isAbstract(type.getModifiers()))
          .filter(type -> used.contains(name) || !Modifier.isPublic(type.getModifiers()))
          .ifPresent(exact::add);
    }
    return exact;
  }

  /** The JDK's methods are left out, since the compiler has its own versions of some. */
  private List<Method> methods() {
    List<Method> methods = new ArrayList<>();
    for (Member target : targets) {
      load(target.owner())
          .filter(owner -> !owner.getModule().isNamed())
          .flatMap(owner -> declared(owner, target))
          .ifPresent(methods::add);
    }
    return methods;
  }

  private static Optional<Method> declared(Class<?> owner, Member target) {
    try {
      return Stream.of(owner.getDeclaredMethods())
          .filter(method -> method.getName().equals(target.name()))
          .filter(method -> descriptorOf(method).equals(target.descriptor()))
          .findAny();
    } catch (LinkageError e) {
      return Optional.empty(); // Some method names a class that only a later class path has.
    }
  }

  private static String descriptorOf(Method method) {
    return MethodType.methodType(method.getReturnType(), method.getParameterTypes())
        .descriptorString();
  }

  private Optional<Class<?>> load(String name) {
    try {
      return Optional.of(Class.forName(name.replace('/', '.'), false, loader));
    } catch (ClassNotFoundException | LinkageError e) {
      return Optional.empty(); // BoundInterfaces has reported it, if it uses Kernelbind.
    }
  }
}
