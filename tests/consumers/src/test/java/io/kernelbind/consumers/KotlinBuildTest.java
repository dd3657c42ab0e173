package io.kernelbind.consumers;

import static org.assertj.core.api.Assertions.assertThat;

import io.kernelbind.testing.FullOnly;
import io.kernelbind.testing.Jdk;
import java.io.File;
import java.nio.file.Path;
import org.gradle.testkit.runner.BuildResult;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@FullOnly
class KotlinBuildTest {
  private static final String RESULT = "[1, 4, 9] from module io.kernelbind";

  @Test
  void runsACommittedInterfaceOnTheModulePath(@TempDir Path temporary) throws Exception {
    Project project = Project.copyOf("kotlin", temporary);

    project.gradle("generateKernelBindings").build();
    BuildResult result = project.gradle("clean", "check", "run", "--warning-mode=fail").build();

    assertThat(project.file("src/main/java/example/SquareInts.java"))
        .content()
        .contains("void square(Range range, int[] in, int[] out);");
    assertThat(result.task(":generateKernelBindings")).as("compiling needs no device").isNull();
    assertThat(result.getOutput()).contains(RESULT);

    String modules =
        "build/libs/kotlin.jar" + File.pathSeparator + Project.artifact("kernelbind", ".jar");
    Path java = Jdk.newest().home().resolve("bin/java");
    assertThat(
            project.run(
                0, java, "--enable-native-access=io.kernelbind", "-p", modules, "-m", "example"))
        .as("all that is printed")
        .isEqualToIgnoringNewLines(RESULT);
  }

  @Test
  void bindsAKotlinInterface(@TempDir Path temporary) throws Exception {
    var build =
        Project.copyOf("kotlin-source", temporary)
            .gradle("run", "-Pkotlin.compiler.execution.strategy=in-process");
    assertThat(build.build().getOutput())
        .contains("[2147483647, 2147483647] 6.0", "await()", "Plain is a data class", "@JvmRecord");
  }
}
