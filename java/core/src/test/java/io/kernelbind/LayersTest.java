package io.kernelbind;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.kernelbind.internal.jni.Protocol;
import io.kernelbind.internal.memory.Element;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Keeps the layers that docs/architecture.md describes. */
class LayersTest {
  private static final String API = "io.kernelbind";

  /** From the bottom up. The public values may be used by all, and lead to no higher class. */
  private static final List<String> LAYERS =
      Stream.of(
              "",
              ".jni",
              ".lifetime",
              ".telemetry",
              ".memory",
              ".source",
              ".translation",
              ".program",
              ".call",
              ".binding",
              ".parallel")
          .map(layer -> API + ".internal" + layer)
          .toList();

  private static final int LARGEST_CIRCLE = 12;

  /** What each top-level class of the core uses. */
  private static final Map<String, Set<String>> USES = new TreeMap<>();

  @BeforeAll
  static void readClasses() {
    var jar = Device.class.getProtectionDomain().getCodeSource().getLocation();
    for (var type : new ClassFileImporter().importUrl(jar)) {
      Set<String> used = USES.computeIfAbsent(topLevel(type.getName()), name -> new TreeSet<>());
      type.getDirectDependenciesFromSelf().stream()
          .map(dependency -> topLevel(dependency.getTargetClass().getBaseComponentType().getName()))
          .filter(name -> name.startsWith(API))
          .forEach(used::add);
    }
  }

  @Test
  void eachInternalPackageUsesOnlyThoseBelowIt() {
    USES.forEach(
        (type, used) -> {
          if (!packageOf(type).equals(API) && type.startsWith(API)) {
            int layer = LAYERS.indexOf(packageOf(type));
            assertThat(layer).as("the layer of %s", type).isNotNegative();
            assertThat(used).as(type).allMatch(other -> LAYERS.indexOf(packageOf(other)) <= layer);
          }
        });
  }

  @Test
  void nothingInternalLeadsBackToADevice() {
    assertThat(reachedFrom(API + ".Kernels"))
        .contains(API + ".Device", API + ".internal.jni.Native");
    assertThat(USES.keySet())
        .filteredOn(type -> type.contains(".internal."))
        .isNotEmpty()
        .allSatisfy(
            type ->
                assertThat(reachedFrom(type))
                    .as(type)
                    .doesNotContain(API + ".Device", API + ".DeviceArray", API + ".Kernels"));
  }

  @Test
  void noCircleHasMoreThanADozenClasses() {
    var reached = new HashMap<String, Set<String>>();
    USES.keySet().forEach(type -> reached.put(type, reachedFrom(type)));
    reached.forEach(
        (type, others) ->
            assertThat(others.stream().filter(other -> reached.get(other).contains(type)))
                .as("the circle of %s", type)
                .hasSizeLessThanOrEqualTo(LARGEST_CIRCLE));
  }

  /** These are matched by name, which no compiler checks. */
  @Test
  void theEnumsThatMirrorTheProtocolsHaveItsConstants() {
    assertThat(names(Usage.Kind.values())).hasSameElementsAs(names(Protocol.Kind.values()));
    assertThat(names(Device.Kind.values())).hasSameElementsAs(names(Protocol.DeviceKind.values()));
    assertThat(names(Protocol.Step.values()))
        .filteredOn(name -> !name.equals("WAIT"))
        .hasSameElementsAs(names(Profile.Event.Kind.values()));
    assertThat(names(Element.values())).hasSameElementsAs(names(Protocol.Element.values()));
  }

  private static List<String> names(Enum<?>[] constants) {
    return Stream.of(constants).map(Enum::name).toList();
  }

  private static Set<String> reachedFrom(String start) {
    var reached = new TreeSet<String>();
    var next = new ArrayDeque<>(List.of(start));
    while (!next.isEmpty()) {
      USES.get(next.remove()).stream().filter(reached::add).forEach(next::add);
    }
    return reached;
  }

  private static String topLevel(String name) {
    return name.replaceAll("\\$.*", "");
  }

  private static String packageOf(String name) {
    return name.substring(0, Math.max(0, name.lastIndexOf('.')));
  }
}
