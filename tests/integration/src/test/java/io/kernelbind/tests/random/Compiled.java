package io.kernelbind.tests.random;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.StringWriter;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;

/** Class files in memory, by their classes' names. */
record Compiled(Map<String, byte[]> files) {
  private static final JavaCompiler JAVAC = ToolProvider.getSystemJavaCompiler();
  private static final JavaFileManager CLASS_PATH = JAVAC.getStandardFileManager(null, null, null);

  /** Compiles the source of the named class, with a choice of debug information such as -g. */
  static Compiled of(String name, String source, String debug) {
    Map<String, byte[]> files = new TreeMap<>();
    JavaFileManager manager =
        new ForwardingJavaFileManager<>(CLASS_PATH) {
          @Override
          public JavaFileObject getJavaFileForOutput(
              Location location, String made, JavaFileObject.Kind kind, FileObject sibling) {
            return new SimpleJavaFileObject(URI.create("memory:/" + made), kind) {
              @Override
              public OutputStream openOutputStream() {
                return new ByteArrayOutputStream() {
                  @Override
                  public void close() {
                    files.put(made, toByteArray());
                  }
                };
              }
            };
          }
        };
    URI file = URI.create("memory:/" + name.replace('.', '/') + ".java");
    JavaFileObject unit =
        new SimpleJavaFileObject(file, JavaFileObject.Kind.SOURCE) {
          @Override
          public CharSequence getCharContent(boolean ignoresErrors) {
            return source;
          }
        };
    StringWriter log = new StringWriter();
    List<String> options = List.of(debug, "-proc:none", "-nowarn", "-Xlint:none");
    if (!JAVAC.getTask(log, manager, null, options, null, List.of(unit)).call()) {
      throw new IllegalArgumentException(log.toString());
    }
    return new Compiled(files);
  }

  Compiled with(Map<String, byte[]> others) {
    Map<String, byte[]> all = new HashMap<>(files);
    all.putAll(others);
    return new Compiled(all);
  }

  Class<?> load(String name) {
    return load(name, this);
  }

  /** Defines these classes in a new loader, with assertions on. Its resources are those served. */
  Class<?> load(String name, Compiled served) {
    ClassLoader loader =
        new ClassLoader(Compiled.class.getClassLoader()) {
          @Override
          protected synchronized Class<?> loadClass(String wanted, boolean resolve)
              throws ClassNotFoundException {
            byte[] bytes = files.get(wanted);
            if (bytes == null) {
              return super.loadClass(wanted, resolve);
            }
            Class<?> known = findLoadedClass(wanted);
            return known != null ? known : defineClass(wanted, bytes, 0, bytes.length);
          }

          @Override
          public InputStream getResourceAsStream(String path) {
            byte[] bytes = served.files.get(path.replaceAll("\\.class$", "").replace('/', '.'));
            return bytes == null
                ? super.getResourceAsStream(path)
                : new ByteArrayInputStream(bytes);
          }
        };
    loader.setDefaultAssertionStatus(true);
    try {
      return Class.forName(name, true, loader);
    } catch (ClassNotFoundException e) {
      throw new IllegalArgumentException(e);
    }
  }
}
