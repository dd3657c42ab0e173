package io.kernelbind.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * The process in which the Gradle plugin runs its commands. They meet in a folder, so that no
 * command line grows too long and the driver's own output stays apart:
 *
 * <ul>
 *   <li>{@code commands}, from the plugin: a serialized {@code String[][]};
 *   <li>{@code output} and {@code problems}: what the commands printed;
 *   <li>{@code folders}, written last and so missing after a crash: the {@code -I} folders.
 * </ul>
 */
final class Worker {
  private Worker() {}

  public static void main(String[] words) throws IOException, ClassNotFoundException {
    Path folder = Path.of(words[0]);
    String[][] commands;
    try (var in = new ObjectInputStream(Files.newInputStream(folder.resolve("commands")))) {
      commands = (String[][]) in.readObject();
    }
    Status status = Status.OK;
    try (var out = new PrintStream(folder.resolve("output").toFile(), UTF_8);
        var err = new PrintStream(folder.resolve("problems").toFile(), UTF_8)) {
      Report report = new Report(out, err);
      for (String[] command : commands) {
        // After errors in one file, those in the next are still worth having.
        if (status == Status.OK || status == Status.ERRORS) {
          Status next = Main.run(List.of(command), report);
          status = next == Status.OK ? status : next;
        }
      }
      Files.write(
          folder.resolve("folders"), report.headerFolders().stream().map(Path::toString).toList());
    }
    // An interface's initializer may have started threads.
    System.exit(status.code());
  }
}
