package io.kernelbind.samples.benchmarks;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Starts workers, and leaves neither a process nor a file of theirs behind. */
final class Workers implements AutoCloseable {
  private final Path home;
  private final String java;
  private final List<String> options;
  private final Path scratch;
  private final List<WorkerProcess> started = new ArrayList<>();
  private final Thread onInterrupt = new Thread(this::clean);

  /** {@code home} holds benchmarks.jar, and a folder of jars for each library. */
  Workers(Path home, String java, List<String> options) throws IOException {
    for (Contender contender : Contender.values()) {
      if (!Files.isDirectory(home.resolve(contender.folder))) {
        throw new IOException(
            "%s has no folder %s. Make it with `./dev gradle :samples:benchmarks:installBench`."
                .formatted(home, contender.folder));
      }
    }
    this.home = home;
    this.java = java;
    this.options = options;
    this.scratch = Files.createTempDirectory("kernelbind-bench-");
    Runtime.getRuntime().addShutdownHook(onInterrupt);
  }

  synchronized WorkerProcess start(Contender contender, String device, int heapGigabytes)
      throws IOException {
    List<String> command = new ArrayList<>(List.of(java, "-Xmx" + heapGigabytes + "g"));
    if (options.stream().noneMatch(option -> option.matches("-XX:\\+Use\\w+GC"))) {
      command.add("-XX:+UseG1GC");
    }
    command.addAll(
        List.of(
            "--enable-native-access=ALL-UNNAMED",
            "-XX:+ExitOnOutOfMemoryError",
            "-XX:-CreateCoredumpOnCrash",
            "-XX:+ErrorFileToStderr",
            "-XX:-UsePerfData",
            "-Djava.io.tmpdir=" + Files.createTempDirectory(scratch, "worker-")));
    command.addAll(options);
    command.addAll(contender.options);
    String jars = home.resolve(contender.folder) + File.separator + "*";
    command.addAll(List.of("-cp", home.resolve("benchmarks.jar") + File.pathSeparator + jars));
    command.addAll(List.of(Worker.class.getName(), contender.name(), device));
    var worker = new WorkerProcess(new ProcessBuilder(command));
    started.add(worker);
    return worker;
  }

  @Override
  public void close() {
    clean();
    Runtime.getRuntime().removeShutdownHook(onInterrupt);
  }

  private synchronized void clean() {
    started.forEach(WorkerProcess::kill);
    if (Files.exists(scratch)) {
      try (Stream<Path> files = Files.walk(scratch)) {
        for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
          Files.delete(file);
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
