package io.kernelbind.internal.source;

import io.kernelbind.internal.Checks;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Where a program or a header lies. A value that keeps no class alive. */
public sealed interface SourceLocation {
  /** The name in messages. */
  String name();

  /** The place that a path relative to this one names, or null if there can be none. */
  @Nullable SourceLocation sibling(String path);

  static File of(Path file) {
    return new File(Checks.given(file, "file").toAbsolutePath());
  }

  static Resource of(Class<?> anchor, String name) {
    Checks.given(anchor, "anchor");
    Checks.given(name, "name");
    String folder = anchor.getPackageName().replace('.', '/');
    return new Resource(Resource.ANCHORS.get(anchor), Resource.resolve(folder, name));
  }

  static Java of(Class<?> type) {
    return new Java(Resource.ANCHORS.get(Checks.given(type, "type")), type.getName());
  }

  /** A file by its path from the working folder, or null if this system has no such paths. */
  static @Nullable SourceLocation ofPath(String path) {
    try {
      return of(Path.of(path));
    } catch (InvalidPathException e) {
      return null;
    }
  }

  /** Text in memory, which counts as lying beside a resource or else in the working folder. */
  record Text(String name, String text, @Nullable SourceLocation beside) implements SourceLocation {
    @Override
    public @Nullable SourceLocation sibling(String path) {
      return beside == null ? ofPath(path) : beside.sibling(path);
    }
  }

  /** A file, by its absolute path. */
  record File(Path path) implements SourceLocation {
    @Override
    public String name() {
      return path.normalize().toString();
    }

    @Override
    public @Nullable SourceLocation sibling(String other) {
      try {
        return new File(path.resolveSibling(other));
      } catch (InvalidPathException e) {
        return null;
      }
    }
  }

  /** A resource, by its path from the root of the class path. */
  record Resource(WeakReference<Class<?>> anchor, String name) implements SourceLocation {
    /** Each class has one reference, so equal resources have the same. */
    private static final ClassValue<WeakReference<Class<?>>> ANCHORS =
        new ClassValue<>() {
          @Override
          protected WeakReference<Class<?>> computeValue(Class<?> type) {
            return new WeakReference<>(type);
          }
        };

    /** The class that finds it, which the program being built keeps alive. */
    public Class<?> finder() {
      return Objects.requireNonNull(anchor.get());
    }

    @Override
    public SourceLocation sibling(String path) {
      return new Resource(anchor, resolve(folder(), path));
    }

    String folder() {
      return name.substring(0, Math.max(0, name.lastIndexOf('/')));
    }

    /** Jars know nothing of "." and "..", so they are resolved here. */
    private static String resolve(String folder, String path) {
      Deque<String> parts = new ArrayDeque<>();
      for (String part : (path.startsWith("/") ? path : folder + "/" + path).split("/", -1)) {
        if (part.equals("..") && !parts.isEmpty() && !parts.getLast().equals("..")) {
          parts.removeLast();
        } else if (!part.isEmpty() && !part.equals(".")) {
          parts.addLast(part);
        }
      }
      return String.join("/", parts);
    }
  }

  /** A class whose methods are the kernels. */
  record Java(WeakReference<Class<?>> anchor, String name) implements SourceLocation {
    /** The program that is being built keeps it alive. */
    public Class<?> type() {
      return Objects.requireNonNull(anchor.get());
    }

    @Override
    public @Nullable SourceLocation sibling(String path) {
      return null;
    }
  }

  /** Bytes in memory, which nobody changes. */
  record Bytes(String name, ByteBuffer content) implements SourceLocation {
    @Override
    public @Nullable SourceLocation sibling(String path) {
      return null;
    }
  }
}
