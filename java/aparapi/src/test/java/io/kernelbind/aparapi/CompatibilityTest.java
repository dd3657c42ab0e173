package io.kernelbind.aparapi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.aparapi.Kernel;
import com.aparapi.Range;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.Set;
import java.util.TreeSet;
import java.util.jar.JarFile;
import legacy.Legacy;
import org.junit.jupiter.api.Test;

/** Classes that were compiled against Aparapi 3 link and run. */
class CompatibilityTest extends Fixture {
  @Test
  void aCompiledProgramRuns() {
    assertThat(Legacy.triple()).containsExactly("[3, 6]", "[-3, -6]", "[-3, -6]", "[3, 6]");
    assertThat(Legacy.profile()).containsSubsequence("R in", "X scale", "W out");
    assertThat(Legacy.deviceIds()).hasSize(5).containsOnly(device.getDeviceId());
  }

  @Test
  void aCompiledSubclassOfKernelRuns() {
    assertThat(Legacy.roots()).isEqualTo("[3.0, 4.0] true");
  }

  /** A subclass may call or override any of them, so the modifiers must match too. */
  @Test
  void kernelHasEachOfAparapisMethodsButThoseOfItsTranslator() throws Exception {
    assumeTrue(System.getProperty("test.aparapi") != null, "only Gradle's own runner has Aparapi");
    URL[] aparapi = {Path.of(System.getProperty("test.aparapi")).toUri().toURL()};
    try (var theirs = new URLClassLoader(aparapi, ClassLoader.getPlatformClassLoader())) {
      Set<String> wanted = inherited(theirs.loadClass(Kernel.class.getName()));
      wanted.removeIf(method -> method.contains("/internal/model/"));
      assertThat(inherited(Kernel.class)).hasSizeGreaterThan(200).isEqualTo(wanted);
    }
  }

  private static Set<String> inherited(Class<?> kernel) {
    Set<String> methods = new TreeSet<>();
    for (Class<?> type = kernel; type != Object.class; type = type.getSuperclass()) {
      for (Method method : type.getDeclaredMethods()) {
        if ((method.getModifiers() & (Modifier.PUBLIC | Modifier.PROTECTED)) != 0) {
          methods.add(
              Modifier.toString(method.getModifiers())
                  + " "
                  + method.getName()
                  + MethodType.methodType(method.getReturnType(), method.getParameterTypes())
                      .toMethodDescriptorString());
        }
      }
    }
    return methods;
  }

  @Test
  void allButTheAdditionsHaveAparapisDescriptors() throws Exception {
    assumeTrue(System.getProperty("test.aparapi") != null, "only Gradle's own runner has Aparapi");
    URL[] aparapi = {Path.of(System.getProperty("test.aparapi")).toUri().toURL()};
    Path ours = Path.of(Range.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    Set<String> added = new TreeSet<>();
    try (var theirs = new URLClassLoader(aparapi, ClassLoader.getPlatformClassLoader());
        var jar = new JarFile(ours.toFile())) {
      for (var entry : jar.stream().filter(it -> it.getName().matches("com/.*\\.class")).toList()) {
        String name = entry.getName().replace(".class", "").replace('/', '.');
        Class<?> type = Class.forName(name);
        if (Modifier.isPublic(type.getModifiers())
            && isReachable(type)
            && !name.matches(".*\\.(KernelMaths|KernelAtomics|Warnings)")) {
          Set<String> members = members(type);
          members.removeAll(members(theirs.loadClass(name)));
          added.addAll(members);
        }
      }
    }
    added.removeIf(member -> member.matches("OpenCL dispose\\(\\[.\\).*"));
    // What the classes of different packages need of each other.
    added.removeIf(
        member ->
            member.matches(
                "Kernel(Preferences (canRun|markFailed)|Profile on|DeviceProfile"
                    + " (report|hasReports)|Manager bestDevice)\\(.*|OpenCLDevice static"
                    + " of\\(L.*Platform;.*"));
    assertThat(added)
        .containsExactly(
            "OpenCLDevice static of(Lio/kernelbind/Device;)Lcom/aparapi/device/OpenCLDevice;",
            "OpenCLDevice unwrap()Lio/kernelbind/Device;");
  }

  private static boolean isReachable(Class<?> type) {
    return type.getEnclosingClass() == null
        || Modifier.isPublic(type.getEnclosingClass().getModifiers());
  }

  /** What a class file may link to. Default methods count in their interface alone. */
  private static Set<String> members(Class<?> type) {
    String owner = type.getSimpleName() + " ";
    Set<String> members =
        new TreeSet<>(Set.of(owner + (type.isInterface() ? "interface" : "class")));
    for (Method method : type.getMethods()) {

      if (type.isInterface() || !method.isDefault()) {
        String descriptor =
            MethodType.methodType(method.getReturnType(), method.getParameterTypes())
                .toMethodDescriptorString();
        String kind = Modifier.isStatic(method.getModifiers()) ? "static " : "";
        members.add(owner + kind + method.getName() + descriptor);
      }
    }
    for (Constructor<?> constructor : type.getConstructors()) {
      members.add(
          owner + "new" + MethodType.methodType(void.class, constructor.getParameterTypes()));
    }
    for (Field field : type.getFields()) {
      members.add(owner + field.getName() + " " + field.getType().getName());
    }
    return members;
  }
}
