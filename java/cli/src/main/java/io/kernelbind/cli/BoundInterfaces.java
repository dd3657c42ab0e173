package io.kernelbind.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.kernelbind.Binding;
import io.kernelbind.Each;
import io.kernelbind.KernelMethod;
import io.kernelbind.Reduce;
import io.kernelbind.Source;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Finds the interfaces that say where their kernels are, and with them the {@link KernelClasses}.
 * It initializes no class.
 */
final class BoundInterfaces {
  private static final String LIBRARY = Binding.class.getPackageName().replace('.', '/') + "/";
  private static final String KERNEL_METHOD = LIBRARY + KernelMethod.class.getSimpleName();

  private BoundInterfaces() {}

  /**
   * Those in a folder of classes or a jar, which the loader must see. One that cannot be loaded is
   * reported if its name is wanted.
   */
  static List<Class<?>> in(Path root, ClassLoader loader, Predicate<String> wanted, Report report)
      throws IOException {
    if (Files.isDirectory(root)) {
      return inFolder(root, loader, wanted, report);
    }
    try (FileSystem jar = FileSystems.newFileSystem(root)) {
      return inFolder(jar.getPath("/"), loader, wanted, report);
    }
  }

  /** The interface whose {@link Source} a type has, which is the type itself or one it extends. */
  static Stream<Class<?>> sourceOwners(Class<?> type) {
    return type.isAnnotationPresent(Source.class)
        ? Stream.of(type)
        : Stream.of(type.getInterfaces()).flatMap(BoundInterfaces::sourceOwners);
  }

  static boolean isOne(Class<?> type) {
    return type.isInterface()
        && (sourceOwners(type).findAny().isPresent()
            || Stream.of(type.getMethods()).anyMatch(BoundInterfaces::hasExpression));
  }

  private static boolean hasExpression(Method method) {
    return method.isAnnotationPresent(Each.class) || method.isAnnotationPresent(Reduce.class);
  }

  static List<Path> classFilesUnder(Path root) throws IOException {
    try (Stream<Path> all = Files.walk(root, FileVisitOption.FOLLOW_LINKS)) {
      return all.filter(file -> file.toString().endsWith(".class")).sorted().toList();
    }
  }

  private static List<Class<?>> inFolder(
      Path root, ClassLoader loader, Predicate<String> wanted, Report report) throws IOException {
    List<Class<?>> found = new ArrayList<>();
    for (Path file : classFilesUnder(root)) {
      String name = Sources.slashed(root.relativize(file)).replaceAll("\\.class$", "");
      name = name.replace('/', '.');
      if (name.contains("-")) {
        continue; // A dash marks META-INF, module-info and package-info.
      }
      try {
        Class<?> type = Class.forName(name, false, loader);
        if (isOne(type) || (mentions(file, KERNEL_METHOD) && KernelClasses.isOne(type))) {
          found.add(type);
        }
      } catch (ClassNotFoundException | LinkageError e) {
        if (wanted.test(name) && mentions(file, LIBRARY)) {
          report.error(new Place(name, 0), Failures.cannotLoad(e));
        }
      }
    }
    return found;
  }

  /** Unlike reflection, this needs none of the types that the class's methods name. */
  private static boolean mentions(Path classFile, String name) throws IOException {
    return Files.readString(classFile, ISO_8859_1).contains(name);
  }
}
