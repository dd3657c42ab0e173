package io.kernelbind.internal.translation;

import static io.kernelbind.internal.Checks.unbuildable;

import io.kernelbind.BuildException;
import io.kernelbind.KernelMethod;
import io.kernelbind.internal.Settings;
import io.kernelbind.internal.jni.Dialogue.Target;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/** The kernels of one class, translated for a kind of device. Immutable. */
public final class JavaProgram {
  private static final ClassValue<Map<Target, JavaProgram>> KNOWN =
      new ClassValue<>() {
        @Override
        protected Map<Target, JavaProgram> computeValue(Class<?> type) {
          return new ConcurrentHashMap<>();
        }
      };

  /** Only the assembler heeds this. The compiler before it still unrolls loops that step by one. */
  private static final String NO_UNROLLING =
      "#ifdef __NV_CL_C_VERSION\n__asm__(\".pragma \\\"nounroll\\\";\");\n#endif\n";

  public final List<JavaKernel> kernels;
  public final String text;
  private final String name;
  private final Target target;

  private JavaProgram(Class<?> type, Target target) {
    this.name = type.getName();
    this.target = target;
    var files = new ClassFiles();
    var all = new ArrayList<JavaKernel>();
    var code = new StringBuilder();
    var refusals = new ArrayList<BuildException>();
    for (Method method : methodsOf(type)) {
      try {
        all.add(new JavaKernel(method, all.size(), target, files));
        code.append(all.get(all.size() - 1).first.translation.text()).append('\n');
      } catch (BuildException e) {
        refusals.add(e);
      }
    }
    if (!refusals.isEmpty()) {
      throw Failures.joined(refusals);
    }
    this.kernels = List.copyOf(all);
    this.text = complete(code.toString());
  }

  /**
   * Translates it at its first use, and throws for the first thing in each kernel that fails to.
   */
  public static JavaProgram of(Class<?> type, Target target) {
    JavaProgram known = KNOWN.get(type).get(target);
    if (known == null) {
      known = new JavaProgram(type, target);
      KNOWN.get(type).put(target, known);
    }
    return known;
  }

  /** Tries another method for the same device. */
  public void verify(Method method, Set<Class<?>> exact) {
    JavaKernel.verify(method, exact, target);
  }

  /** In the order of their names. */
  private static Collection<Method> methodsOf(Class<?> type) {
    var methods = new TreeMap<String, Method>();
    for (Method method : type.getDeclaredMethods()) {
      if (!method.isAnnotationPresent(KernelMethod.class)) {
        continue;
      }
      String title = type.getName() + "." + method.getName();
      if (!Modifier.isStatic(method.getModifiers()) || method.getReturnType() != void.class) {
        throw unbuildable(
            "The @KernelMethod %s must be static and return void. Give it an array for its result.",
            title);
      }
      if (methods.put(method.getName(), method) != null) {
        throw unbuildable(
            "There are two of the @KernelMethod %s. Give each a name of its own.", title);
      }
    }
    if (methods.isEmpty()) {
      throw unbuildable("%s has no @KernelMethod. Mark a static method with it.", type.getName());
    }
    return methods.values();
  }

  /** The whole source for some kernels' text. It is written out if {@code kernelbind.dump} asks. */
  public String complete(String code) {
    String source =
        (target.fastMath() ? "" : "#pragma OPENCL FP_CONTRACT OFF\n")
            + (target.losesSigns() ? NO_UNROLLING : "")
            + code;
    String folder = Settings.get("dump");
    if (folder != null) {
      try {
        Path file =
            Files.createDirectories(Path.of(folder))
                .resolve("%s-%08x.cl".formatted(name, source.hashCode()));
        Files.writeString(file, source);
      } catch (IOException e) {
        throw new UncheckedIOException("kernelbind.dump names a folder that cannot be written", e);
      }
    }
    return source;
  }
}
