package io.kernelbind.consumers;

import static org.assertj.core.api.Assertions.assertThat;

import io.kernelbind.testing.Scale;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GitBuildTest {
  @Test
  void buildsTheLibraryFromAGitUrl(@TempDir Path temporary) throws Exception {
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

    // Only the long run has the time to let cargo build the native library again.
    Map<String, String> variables =
        Scale.isFull() ? Map.of() : Map.of("KERNELBIND_PREBUILT", hostLibraryFolder().toString());
    String output =
        project.gradle(variables, "run", "-PkernelbindGit=" + origin.toUri()).build().getOutput();

    assertThat(output).contains("counted [0, 1, 2, 3]");
  }

  private static Path hostLibraryFolder() throws IOException {
    try (Stream<Path> files = Files.walk(Project.ROOT.resolve("build/native"))) {
      return files.filter(Files::isRegularFile).findFirst().orElseThrow().getParent();
    }
  }
}
