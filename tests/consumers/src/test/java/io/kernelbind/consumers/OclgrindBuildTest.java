package io.kernelbind.consumers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.gradle.testkit.runner.TaskOutcome.FAILED;
import static org.gradle.testkit.runner.TaskOutcome.SUCCESS;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.kernelbind.testing.FullOnly;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.gradle.testkit.runner.BuildResult;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The manual's recipes turn a green test red, at the line of its kernel's bad read. */
@FullOnly
class OclgrindBuildTest {
  private static final String FAULT =
      "(?s)KernelbindException: ?\\s*Any.anySet.*Invalid read.*At line 3 .* of example/any.cl";

  private Project project;

  @BeforeEach
  void copy(@TempDir Path temporary) throws IOException {
    assumeTrue(Files.isDirectory(Path.of("/usr/lib/oclgrind")), "Oclgrind is not installed.");
    project = Project.copyOf("oclgrind", temporary);
  }

  @Test
  void withGradle() {
    BuildResult result = project.gradle("test", "oclgrindTest").buildAndFail();

    assertThat(result.task(":test").getOutcome()).isEqualTo(SUCCESS);
    assertThat(result.task(":oclgrindTest").getOutcome()).isEqualTo(FAILED);
    assertThat(result.getOutput()).containsPattern(FAULT);
  }

  @Test
  void withMaven() throws Exception {
    assertThat(project.maven(0, "test")).contains("Tests run: 1, Failures: 0, Errors: 0");
    assertThat(project.maven(1, "test", "-Poclgrind")).containsPattern(FAULT);
  }
}
