package io.kernelbind.cli;

import java.io.IOException;
import java.io.InputStream;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The user's classes and resources, on top of this command's own copy of Kernelbind. */
final class UserClasses extends URLClassLoader {
  /** Each loader defines a copy of this, because a resource is found through a class. */
  private interface Anchor {}

  private final Class<?> anchor;

  UserClasses(List<Path> classPath) throws IOException {
    super(urls(classPath), UserClasses.class.getClassLoader());
    String file = "/" + Anchor.class.getName().replace('.', '/') + ".class";
    try (InputStream in = Objects.requireNonNull(Anchor.class.getResourceAsStream(file))) {
      byte[] code = in.readAllBytes();
      anchor = defineClass(Anchor.class.getName(), code, 0, code.length);
    }
  }

  /** A class that finds this loader's resources, by names that start with a slash. */
  Class<?> anchor() {
    return anchor;
  }

  /** Takes the name of a nested type with a dot or with a dollar sign. */
  Optional<Class<?>> named(String name) {
    try {
      return Optional.of(Class.forName(name, false, this));
    } catch (ClassNotFoundException e) {
      int dot = name.lastIndexOf('.');
      return dot < 0
          ? Optional.empty()
          : named(name.substring(0, dot) + "$" + name.substring(dot + 1));
    }
  }

  /** What the user named comes first, because Maven puts older copies on the JVM's class path. */
  @Override
  public @Nullable URL getResource(String name) {
    URL own = findResource(name);
    return own != null ? own : super.getResource(name);
  }

  private static URL[] urls(List<Path> classPath) throws MalformedURLException {
    URL[] urls = new URL[classPath.size()];
    for (int i = 0; i < urls.length; i++) {
      urls[i] = classPath.get(i).toUri().toURL();
    }
    return urls;
  }
}
