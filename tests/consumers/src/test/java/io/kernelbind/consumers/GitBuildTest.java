package io.kernelbind.consumers;

import static org.assertj.core.api.Assertions.assertThat;

import io.kernelbind.testing.FullOnly;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@FullOnly
class GitBuildTest {
  @ParameterizedTest(name = "prebuilt native library: {0}")
  @ValueSource(booleans = {true, false})
  void buildsTheLibraryFromAGitUrl(boolean prebuilt, @TempDir Path temporary) throws Exception {
    Project project = Project.copyOf("git", temporary);
    // A commit of the working tree, so that what is tested is what the developer sees.
    Path origin = temporary.resolve("kernelbind.git");
    project.run(0, "git", "init", "--quiet", "--bare", "--initial-branch=main", origin);
    String gitDir = "--git-dir=" + origin;
    String workTree = "--work-tree=" + Project.ROOT;
    project.run(0, "git", "-C", Project.ROOT, gitDir, workTree, "add", "--all");
    project.run(
        0,
        "git",
        gitDir,
        workTree,
        "-c",
        "user.name=Test",
        "-c",
        "user.email=test@example.invalid",
        "commit",
        "--quiet",
        "--no-verify",
        "--no-gpg-sign",
        "--message=Snapshot");

    Map<String, String> variables =
        prebuilt ? Map.of("KERNELBIND_PREBUILT", hostLibraryFolder().toString()) : Map.of();
    String output =
        project.gradle(variables, "run", "-PkernelbindGit=" + origin.toUri()).build().getOutput();

    assertThat(output).contains("squared [0, 1, 4, 9]");
  }

  private static Path hostLibraryFolder() throws IOException {
    try (Stream<Path> files = Files.walk(Project.ROOT.resolve("build/native"))) {
      return files.filter(Files::isRegularFile).findFirst().orElseThrow().getParent();
    }
  }
}
