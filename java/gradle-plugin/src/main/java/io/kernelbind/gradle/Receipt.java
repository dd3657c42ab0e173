package io.kernelbind.gradle;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * The proof that a task succeeded, with the state of the header folders that it used. Gradle cannot
 * track those, because an annotation may name them.
 */
final class Receipt {
  private static final String FOLDER = "folder ";

  private final Path file;

  Receipt(Path file) {
    this.file = file;
  }

  void revoke() throws IOException {
    Files.deleteIfExists(file);
  }

  void issue(List<String> folders) throws IOException {
    Files.write(file, describe(folders));
  }

  boolean isCurrent() {
    try {
      List<String> lines = Files.readAllLines(file);
      return lines.equals(
          describe(
              lines.stream()
                  .filter(line -> line.startsWith(FOLDER))
                  .map(line -> line.substring(FOLDER.length()))
                  .toList()));
    } catch (IOException e) {
      return false;
    }
  }

  private static List<String> describe(List<String> folders) {
    List<String> lines = new ArrayList<>();
    for (String folder : folders) {
      lines.add(FOLDER + folder);
      if (!new File(folder).isDirectory()) {
        continue;
      }
      try (Stream<Path> all = Files.walk(Path.of(folder), FileVisitOption.FOLLOW_LINKS)) {
        all.sorted()
            .map(Path::toFile)
            .filter(File::isFile)
            .forEach(
                header -> lines.add(header.length() + " " + header.lastModified() + " " + header));
      } catch (IOException | UncheckedIOException e) {
        // What cannot be listed may have changed, so this line never matches.
        lines.add("unlisted at " + System.nanoTime());
      }
    }
    return lines;
  }
}
