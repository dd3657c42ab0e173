package io.kernelbind.consumers;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.gradle.testkit.runner.TaskOutcome.FAILED;
import static org.gradle.testkit.runner.TaskOutcome.SUCCESS;
import static org.gradle.testkit.runner.TaskOutcome.UP_TO_DATE;

import io.kernelbind.testing.FullOnly;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.gradle.testkit.runner.BuildResult;
import org.gradle.testkit.runner.GradleRunner;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** The plugin in daily use. The tests share one project, and are ordered so as to rebuild least. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class GroovyBuildTest {
  private static final List<String> TASKS =
      List.of(
          ":generateKernelBindings",
          ":precompileKernels",
          ":precompileKernelClasses",
          ":checkKernels");

  @TempDir static Path temporary;
  private static Project project;
  private static BuildResult first;

  @BeforeAll
  static void build() throws IOException {
    project = Project.copyOf("groovy", temporary);
    Files.writeString(
        project.file("build.gradle"),
        """
        tasks.register('inspectDaemon') {
          mustRunAfter 'checkKernels'
          doLast {
            def maps = new File('/proc/self/maps')
            if (maps.exists()) println "the daemon has ${maps.text.findAll(/libjvm|OpenCL|libkernelbind/).unique()}"
          }
        }
        """,
        StandardOpenOption.APPEND);
    first = gradle(Map.of(), "check", "run", "inspectDaemon").build();
  }

  private static GradleRunner gradle(Map<String, String> variables, String... tasks) {
    GradleRunner runner = project.gradle(variables, tasks);
    List<String> all = new ArrayList<>(runner.getArguments());
    all.addAll(List.of("--configuration-cache", "--warning-mode=fail"));
    return runner.withArguments(all);
  }

  private static GradleRunner again() {
    return gradle(Map.of(), "check", "run", "inspectDaemon");
  }

  @Test
  @Order(1)
  void runsWrittenGeneratedAndPrecompiledKernels() {
    assertThat(first.taskPaths(SUCCESS)).containsAll(TASKS);
    assertThat(first.getOutput())
        .contains(
            "scaled [2.0, 4.0, 6.0]",
            "moved to Float2[x=2.0, y=2.0]",
            "cubed and offset 108",
            "halved in Java 54");
  }

  @Test
  @Order(1)
  @EnabledOnOs(OS.LINUX)
  void loadsNoDriverIntoTheDaemon() {
    assertThat(first.getOutput()).contains("the daemon has [libjvm]");
  }

  @Test
  @Order(2)
  void doesNothingTwice() {
    BuildResult second = again().build();

    assertThat(second.getOutput()).contains("Reusing configuration cache");
    assertThat(second.taskPaths(UP_TO_DATE)).containsAll(TASKS);
  }

  @Test
  @Order(3)
  @FullOnly
  @EnabledOnOs(OS.LINUX)
  void withoutADeviceFailsOrWarnsAndChecksLater() throws IOException {
    Path none = Files.createDirectory(temporary.resolve("no drivers"));
    Map<String, String> noDriver = Map.of("OCL_ICD_VENDORS", none.toString());
    String[] check = {"check", "-xgenerateKernelBindings", "-xprecompileKernels", "-xclasses"};

    assertThat(gradle(noDriver, check).buildAndFail().getOutput())
        .containsIgnoringCase("install")
        .contains("-Pkernelbind.requireDevice=false");

    project.write(
        "gradle.properties",
        Files.readString(project.file("gradle.properties")) + "kernelbind.requireDevice=false\n");
    for (int time = 0; time < 2; time++) {
      BuildResult warned = gradle(noDriver, check).build();
      assertThat(warned.getOutput())
          .contains("the kernels were not checked")
          .containsIgnoringCase("install");
      assertThat(warned.task(":checkKernels").getOutcome())
          .as("never up to date")
          .isEqualTo(SUCCESS);
    }
  }

  @Test
  @Order(4)
  @FullOnly
  void seesAHeaderChangeOutsideTheSourceFolders() throws IOException {
    again().build();
    try (var edit = project.edit("include/offset.h", "100", "2000")) {
      BuildResult result = again().build();

      assertThat(result.getOutput()).contains("cubed and offset 2008");
      assertThat(result.task(":precompileKernels").getOutcome()).isEqualTo(SUCCESS);
    }
  }

  @Test
  @Order(5)
  void aWrongParameterTypeFailsWithItsFileAndLine() throws IOException {
    String file = "src/main/java/example/Offset.java";
    try (var edit =
        project.edit(
            file,
            "int[] values);",
            "int[] values);\n  void offset(Range range, float[] values);")) {
      BuildResult result = again().buildAndFail();

      assertThat(result.task(":checkKernels").getOutcome()).isEqualTo(FAILED);
      assertThat(result.getOutput().lines())
          .filteredOn(line -> line.startsWith(project.file(file).toString()))
          .singleElement()
          .asString()
          .startsWith(project.file(file) + ":10: error: ")
          .contains("float[]", "int");
    }
  }

  @Test
  @Order(5)
  void aJavaKernelThatIsRefusedFailsWithItsFileAndLine() throws IOException {
    String file = "src/main/java/example/Power.java";
    String clock =
        "class Clock { @io.kernelbind.KernelMethod"
            + " static void read(long[] x) { x[0] = System.nanoTime(); } }";
    try (var edit = project.edit(file, "@Source", clock + "\n@Source")) {
      BuildResult result = again().buildAndFail();

      assertThat(result.task(":checkKernels").getOutcome()).isEqualTo(FAILED);
      assertThat(result.getOutput())
          .contains("\n" + project.file(file) + ":7: error: ", "nanoTime");
    }
  }

  @Test
  @Order(5)
  @FullOnly
  void soDoesALambdaThatIsGivenToParallel() throws IOException {
    String file = "src/main/java/example/Power.java";
    String clock =
        "class Clock { static void read(io.kernelbind.Parallel parallel, long[] x) {\n"
            + "parallel.forEach(x.length, i -> x[i] = System.nanoTime()); } }";
    try (var edit = project.edit(file, "@Source", clock + "\n@Source")) {
      BuildResult result = again().buildAndFail();

      assertThat(result.task(":checkKernels").getOutcome()).isEqualTo(FAILED);
      assertThat(result.getOutput())
          .contains("\n" + project.file(file) + ":8: error: ", "nanoTime");
    }
  }

  @Test
  @Order(6)
  @FullOnly
  void aTypoInAHeaderFailsWithItsFileAndLine() throws IOException {
    String file = "src/main/opencl/example/real.h";
    try (var edit = project.edit(file, "float", "flaot")) {
      BuildResult result = again().buildAndFail();

      assertThat(result.task(":checkKernels").getOutcome()).isEqualTo(FAILED);
      assertThat(result.getOutput()).contains("\n" + project.file(file) + ":2: error: ", "flaot");
    }
  }

  @Test
  @Order(6)
  @FullOnly
  void aWarningIsShownAndFailsTheBuildOnRequest() throws IOException {
    String file = "src/main/opencl/example/real.h";
    String warning = project.file(file) + ":2: warning: ";
    try (var edit = project.edit(file, "typedef", "int none(void) {} typedef")) {
      assertThat(again().build().getOutput()).contains(warning);

      BuildResult strict =
          gradle(Map.of(), "check", "-Pkernelbind.failOnWarning=true").buildAndFail();
      assertThat(strict.task(":checkKernels").getOutcome()).isEqualTo(FAILED);
      assertThat(strict.getOutput()).contains(warning);
    }
  }

  @Test
  @Order(7)
  @FullOnly
  void aKernelThatIsLeftOutOfAnInterfaceIsWarnedOf() throws IOException {
    String parameters = IntStream.range(0, 127).mapToObj(i -> "long p" + i).collect(joining(", "));
    String two = "kernel void wide(" + parameters + ") {}\nkernel void advance";
    try (var edit =
        project.edit("src/main/opencl/example/particles.cl", "kernel void advance", two)) {
      assertThat(again().build().getOutput()).contains("warning: wide is left out");
    }
  }
}
