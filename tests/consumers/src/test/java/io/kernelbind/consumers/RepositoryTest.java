package io.kernelbind.consumers;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.kernelbind.testing.Jdk;
import java.io.File;
import java.io.IOException;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class RepositoryTest {
  static List<String> modules() throws IOException {
    try (Stream<Path> folders = Files.list(Project.ROOT.resolve("java"))) {
      return folders
          .filter(folder -> Files.exists(folder.resolve("src")))
          .map(folder -> ("kernelbind-" + folder.getFileName()).replace("-core", ""))
          .toList();
    }
  }

  @ParameterizedTest
  @MethodSource("modules")
  void holdsEachModuleWithSourcesJavadocAndAPom(String module) throws IOException {
    assertThat(entries(module, ".jar"))
        .contains("META-INF/LICENSE")
        .anyMatch(name -> name.endsWith(".class"));
    assertThat(entries(module, "-sources.jar")).anyMatch(name -> name.endsWith(".java"));
    assertThat(entries(module, "-javadoc.jar")).contains("index.html");
    assertComplete(Project.artifact(module, ".pom"));
  }

  @Test
  void theBomListsEachModule() throws IOException {
    Path bom = Project.artifact("kernelbind-bom", ".pom");

    assertComplete(bom);
    assertThat(bom)
        .content()
        .contains(modules().stream().map(it -> "<artifactId>" + it + "</artifactId>").toList());
  }

  /** JUnit's own modules would be needed beside the one for tests. */
  @Test
  void jlinkTakesEveryLibrary(@TempDir Path temporary) throws Exception {
    List<String> libraries =
        modules().stream().filter(it -> !it.matches(".*-(cli|gradle-plugin)")).toList();
    Path[] jars = libraries.stream().map(it -> Project.artifact(it, ".jar")).toArray(Path[]::new);
    List<ModuleDescriptor> found =
        ModuleFinder.of(jars).findAll().stream().map(ModuleReference::descriptor).toList();
    assertThat(found).hasSameSizeAs(libraries).noneMatch(ModuleDescriptor::isAutomatic);
    String linked =
        found.stream()
            .map(ModuleDescriptor::name)
            .filter(name -> !name.equals("io.kernelbind.junit"))
            .collect(joining(","));
    Project project = Project.copyOf("linked", temporary);
    Path tools = Path.of(System.getProperty("java.home"), "bin");
    String path = Stream.of(jars).map(Path::toString).collect(joining(File.pathSeparator));

    project.run(
        0,
        tools.resolve("javac"),
        "-p",
        path,
        "-d",
        "out",
        "module-info.java",
        "example/Main.java");
    project.run(
        0,
        tools.resolve("jlink"),
        "--module-path=out" + File.pathSeparator + path,
        "--add-modules=example," + linked,
        "--output=image");

    assertThat(project.run(0, project.file("image/bin/java"), "-m", "example/example.Main"))
        .contains("[0, 1, 4, 9]");
  }

  @Test
  void holdsThePluginMarker() {
    Path marker = Project.artifact("io.kernelbind.gradle.plugin", ".pom");

    assertComplete(marker);
    assertThat(marker).content().contains("<artifactId>kernelbind-gradle-plugin</artifactId>");
  }

  @Test
  void theLibraryDependsOnNothing() {
    assertThat(Project.artifact("kernelbind", ".pom")).content().doesNotContain("<dependency>");
  }

  @Test
  void theCommandRunsFromOneJar(@TempDir Path temporary) throws Exception {
    Path java = Jdk.newest().home().resolve("bin/java");

    String output =
        Project.empty(temporary)
            .run(0, java, "-jar", Project.artifact("kernelbind-cli", "-all.jar"), "devices");

    assertThat(output).startsWith("0  ").contains("Device.best() is ");
  }

  private static void assertComplete(Path pom) {
    assertThat(pom).content().contains("<name>", "<description>", "<license>", "<developer>");
  }

  private static List<String> entries(String module, String suffix) throws IOException {
    try (ZipFile jar = new ZipFile(Project.artifact(module, suffix).toFile())) {
      return jar.stream().map(ZipEntry::getName).toList();
    }
  }
}
