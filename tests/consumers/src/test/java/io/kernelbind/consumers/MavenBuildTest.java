package io.kernelbind.consumers;

import static org.assertj.core.api.Assertions.assertThat;

import io.kernelbind.testing.FullOnly;
import io.kernelbind.testing.Jdk;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MavenBuildTest {
  @Test
  void checksTheKernelsAndRunsThemFromAShadedJar(@TempDir Path temporary) throws Exception {
    Project project = Project.copyOf("maven", temporary);

    String log = project.maven(0, "package");

    assertThat(log).contains("Checked 1 interface");
    for (Jdk jdk : Jdk.all()) {
      assertThat(
              project.run(0, jdk.home().resolve("bin/java"), "-jar", "target/negate-1.jar").lines())
          .as("what %s printed", jdk)
          .filteredOn(line -> !line.matches("\\d+ errors? generated\\."))
          .containsExactly(
              "[-10, -20, -30] from example.shaded_kernelbind.Device",
              "caught example.shaded_kernelbind.BuildException");
    }
  }

  @Test
  @FullOnly
  void aWarningFailsTheBuild(@TempDir Path temporary) throws Exception {
    Project project = Project.copyOf("maven", temporary);
    String file = "src/main/resources/example/negate.cl";
    try (var edit = project.edit(file, "kernel void", "int none(void) {} kernel void")) {
      assertThat(project.maven(1, "process-classes"))
          .contains(project.file(file) + ":1: warning: ");
    }
  }
}
