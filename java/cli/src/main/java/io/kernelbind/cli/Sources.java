package io.kernelbind.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The user's source folders, in which resources and interfaces are traced back to their files. */
final class Sources {
  private static final Pattern JVM_SOURCE = Pattern.compile("(?s).*\\.(java|kt|groovy|scala)");

  private final List<Path> roots;
  private final Map<Class<?>, Declaration> declarations = new HashMap<>();

  private Sources(List<Path> roots) {
    this.roots = roots;
  }

  /** The given folders, or else those of the usual layout. */
  static Sources under(List<String> folders) throws IOException {
    Path usual = Arguments.path("src/main");
    if (!folders.isEmpty() || !Files.isDirectory(usual)) {
      return new Sources(folders.stream().map(Arguments::path).filter(Files::isDirectory).toList());
    }
    try (Stream<Path> children = Files.list(usual)) {
      return new Sources(children.filter(Files::isDirectory).sorted().toList());
    }
  }

  static String slashed(Path relative) {
    return relative.toString().replace(relative.getFileSystem().getSeparator(), "/");
  }

  List<Path> roots() {
    return roots;
  }

  /** The name as a resource of a file that lies under a root. */
  Optional<String> resourceOf(Path file) {
    return roots.stream()
        .filter(file::startsWith)
        .map(root -> slashed(root.relativize(file)))
        .findFirst();
  }

  /**
   * The file that a resource is copied from or a class compiled from, or else the name as it is.
   */
  String fileOf(String resource) {
    try {
      return roots.stream()
          .map(root -> root.resolve(resource))
          .filter(Files::isRegularFile)
          .findFirst()
          .or(() -> outsideItsFolder(Path.of(resource)))
          .map(Path::toString)
          .orElse(resource);
    } catch (InvalidPathException e) {
      return resource;
    }
  }

  /** A source file need not lie in its package's folder, and in Kotlin it often does not. */
  private Optional<Path> outsideItsFolder(Path path) {
    String name = Optional.ofNullable(path.getParent()).map(Sources::slashed).orElse("");
    Pattern header =
        Pattern.compile("\\bpackage\\s+" + Pattern.quote(name.replace('/', '.')) + "(?![\\w.])");
    return files().stream()
        .filter(file -> file.endsWith(path.getFileName()))
        .filter(file -> name.isEmpty() || header.matcher(read(file)).find())
        .findFirst();
  }

  /** Where a type is declared. A class file gives no line for an abstract method. */
  Declaration find(Class<?> type) {
    return declarations.computeIfAbsent(type, this::search);
  }

  private Declaration search(Class<?> type) {
    try {
      for (Path file : files()) {
        Optional<Declaration> found = searchFile(file, type);
        if (found.isPresent()) {
          return found.get();
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new Declaration(new Place(type.getName(), 0), List.of(), List.of());
  }

  private List<Path> files() {
    List<Path> files = new ArrayList<>();
    for (Path root : roots) {
      try (Stream<Path> all = Files.walk(root, FileVisitOption.FOLLOW_LINKS)) {
        all.filter(file -> JVM_SOURCE.matcher(file.toString()).matches())
            .filter(Files::isRegularFile)
            .sorted()
            .forEach(files::add);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return files;
  }

  /** Decodes leniently, since only the line ends and the names matter. */
  private static String read(Path file) {
    try {
      return new String(Files.readAllBytes(file), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Optional<Declaration> searchFile(Path file, Class<?> type) throws IOException {
    String text = read(file);
    String name = type.getName().replaceAll(".*(\\.|\\$\\d*)", "");
    String keyword = type.isInterface() ? "interface|trait" : "class|record|enum|object";
    Matcher declared =
        Pattern.compile("\\b(" + keyword + ")\\s+" + Pattern.quote(name) + "\\b").matcher(text);
    if (!declared.find() || !text.contains(type.getPackageName())) {
      return Optional.empty();
    }
    return file.toString().endsWith(".java") && JavaParser.isAvailable()
        ? JavaParser.find(file, text, type)
        : Optional.of(Declaration.unparsed(file, text, declared.start()));
  }
}
