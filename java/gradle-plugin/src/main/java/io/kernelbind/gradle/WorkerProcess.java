package io.kernelbind.gradle;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.gradle.api.Action;
import org.gradle.process.ExecOperations;
import org.gradle.process.JavaExecSpec;

/**
 * Runs commands in {@code io.kernelbind.cli.Worker}, which describes the files that they exchange.
 * Unlike one of Gradle's worker daemons it ends at once, and so holds on to no device.
 */
final class WorkerProcess {
  enum Status {
    OK,
    ERRORS,
    NO_DEVICE,
    FAILED
  }

  record Outcome(Status status, String output, String problems, List<String> headerFolders) {}

  private final ExecOperations exec;
  private final Path folder;

  WorkerProcess(ExecOperations exec, Path folder) {
    this.exec = exec;
    this.folder = folder;
  }

  Outcome run(List<List<String>> commands, Action<JavaExecSpec> configure) throws IOException {
    Path folders = folder.resolve("folders");
    Files.deleteIfExists(folders);
    try (var out = new ObjectOutputStream(Files.newOutputStream(folder.resolve("commands")))) {
      out.writeObject(
          commands.stream().map(words -> words.toArray(String[]::new)).toArray(String[][]::new));
    }
    ByteArrayOutputStream log = new ByteArrayOutputStream();
    int code =
        exec.javaexec(
                process -> {
                  configure.execute(process);
                  process.getMainClass().set("io.kernelbind.cli.Worker");
                  process.args(folder.toString());
                  process.jvmArgs(
                      "--enable-native-access=ALL-UNNAMED",
                      "-XX:TieredStopAtLevel=1",
                      "-XX:ErrorFile=" + folder.resolve("crash.log"));
                  process.setStandardOutput(log);
                  process.setErrorOutput(log);
                  process.setIgnoreExitValue(true);
                })
            .getExitValue();
    if (!Files.exists(folders)) {
      String problem =
          "The process that runs the OpenCL compiler ended early, with status %s. It printed:\n%s"
              .formatted(code, log.toString(Charset.defaultCharset()).stripTrailing());
      return new Outcome(Status.FAILED, "", problem, List.of());
    }
    Status status =
        switch (code) {
          case 0 -> Status.OK;
          case 1 -> Status.ERRORS;
          case 3 -> Status.NO_DEVICE;
          default -> Status.FAILED;
        };
    String problems = read("problems");
    if (status == Status.FAILED && problems.isEmpty()) {
      problems = "The OpenCL driver crashed as its process ended, with status " + code + ".";
    }
    return new Outcome(status, read("output"), problems, Files.readAllLines(folders));
  }

  private String read(String name) throws IOException {
    return Files.readString(folder.resolve(name)).stripTrailing();
  }
}
