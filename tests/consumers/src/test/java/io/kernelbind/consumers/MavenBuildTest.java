package io.kernelbind.consumers;

import static org.assertj.core.api.Assertions.assertThat;

import io.kernelbind.testing.FullOnly;
import io.kernelbind.testing.Jdk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MavenBuildTest {
  /** Not the user's own, which would keep this build of the library as if it were a release. */
  private static final Path LOCAL = Path.of(System.getProperty("test.mavenRepository"));

  @BeforeAll
  static void forgetEarlierBuilds() throws IOException {
    delete(LOCAL.resolve("io/kernelbind"));
  }

  @Test
  void checksTheKernelsAndRunsThemFromAShadedJar(@TempDir Path temporary) throws Exception {
    Project project = Project.copyOf("maven", temporary);

    String log = maven(project, 0, "package");

    assertThat(log).contains("Checked 1 interface");
    for (Jdk jdk : Jdk.all()) {
      assertThat(
              project.run(0, jdk.home().resolve("bin/java"), "-jar", "target/negate-1.jar").lines())
          .as("what %s printed", jdk)
          .filteredOn(line -> !line.matches("\\d+ errors? generated\\."))
          .containsExactly(
              "[-1, -2, -3] from example.shaded_kernelbind.Device",
              "caught example.shaded_kernelbind.BuildException");
    }
  }

  @Test
  @FullOnly
  void aWarningFailsTheBuild(@TempDir Path temporary) throws Exception {
    Project project = Project.copyOf("maven", temporary);
    String file = "src/main/resources/example/negate.cl";
    try (var edit = project.edit(file, "kernel void", "int none(void) {} kernel void")) {
      assertThat(maven(project, 1, "process-classes"))
          .contains(project.file(file) + ":1: warning: ");
    }
  }

  private static String maven(Project project, int status, String goal) throws Exception {
    return project.run(
        status,
        "mvn",
        "--batch-mode",
        "--no-transfer-progress",
        "-Dmaven.repo.local=" + LOCAL,
        "-DkernelbindRepository=" + Project.REPOSITORY.toUri(),
        goal);
  }

  private static void delete(Path folder) throws IOException {
    if (Files.exists(folder)) {
      try (Stream<Path> all = Files.walk(folder)) {
        for (Path path : all.sorted(Comparator.reverseOrder()).toList()) {
          Files.delete(path);
        }
      }
    }
  }
}
