package io.kernelbind.tuner;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Results as lines of text, of which docs/tuning.md gives the format. Writers take turns by a lock.
 * They add lines, and turn those that are damaged or outdated into comments.
 */
final class ResultFile {
  private static final String HEADER = "kernelbind-tuning 1";
  private static final Pattern RESULT = Pattern.compile("([0-9a-f]{32})\t([^\t]*)\t.* us");
  private static final Pattern OTHER_VERSION = Pattern.compile("kernelbind-tuning (?!1$)\\d+");
  private static final System.Logger LOG = System.getLogger("io.kernelbind");

  private ResultFile() {}

  /** The key of whatever these parts describe. */
  static String key(Stream<String> parts) {
    try {
      MessageDigest digest = MessageDigest.getInstance("SHA-256");
      parts.forEach(part -> digest.update((part + "\n").getBytes(StandardCharsets.UTF_8)));
      return HexFormat.of().formatHex(digest.digest(), 0, 16);
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("every JDK has SHA-256", e);
    }
  }

  /** The choice of the last line with this key. Closing the file would drop a writer's lock. */
  static synchronized Optional<Choice> find(Path file, String key, List<Choice> choices) {
    List<String> lines;
    try {
      lines = lines(Files.readAllBytes(file));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    } catch (IOException e) {
      throw new UncheckedIOException("Tuner: cannot read " + file, e);
    }
    if (!lines.isEmpty() && OTHER_VERSION.matcher(lines.get(0)).matches()) {
      throw new IllegalArgumentException(
          "Tuner: %s is \"%s\", and this release reads only \"%s\". Name another file."
              .formatted(file, lines.get(0), HEADER));
    }
    Optional<Choice> found = Optional.empty();
    List<Integer> damaged = new ArrayList<>();
    for (int i = 0; i < lines.size(); i++) {
      Matcher result = RESULT.matcher(lines.get(i));
      if (result.matches() && result.group(1).equals(key)) {
        found = choices.stream().filter(choice -> field(choice).equals(result.group(2))).findAny();
        if (found.isEmpty()) {
          damaged.add(i + 1);
        }
      } else if (!isSound(lines.get(i))) {
        damaged.add(i + 1);
      }
    }
    if (!damaged.isEmpty()) {
      LOG.log(
          System.Logger.Level.WARNING,
          "%s is damaged, first in line %s. What is lost is tuned again."
              .formatted(file, damaged.get(0)));
    }
    return found;
  }

  /** A result that cannot be kept is still a result, so a failure is only logged. */
  static synchronized void add(Path file, String key, Tuning.Trial best, List<String> about) {
    String line =
        Stream.of(
                Stream.of(key, best.choice().toString()),
                about.stream(),
                Stream.of(String.format(Locale.ROOT, "%.1f us", best.nanos / 1000)))
            .flatMap(fields -> fields.map(ResultFile::field))
            .collect(Collectors.joining("\t", "", "\n"));
    try {
      Path folder = file.getParent();
      if (folder != null && !Files.isDirectory(folder)) {
        Files.createDirectories(folder);
      }
      try (FileChannel channel =
              FileChannel.open(
                  file,
                  StandardOpenOption.CREATE,
                  StandardOpenOption.READ,
                  StandardOpenOption.WRITE);
          // Beyond the end, since on Windows a lock keeps readers out.
          FileLock lock = channel.lock(Long.MAX_VALUE - 1, 1, false)) {
        byte[] old = Channels.newInputStream(channel).readAllBytes();
        String kept =
            lines(old).stream()
                .filter(each -> !each.equals(HEADER))
                .map(each -> (isSound(each) && !each.startsWith(key) ? "" : "# ") + each + "\n")
                .collect(Collectors.joining("", HEADER + "\n", ""));
        byte[] all = (kept + line).getBytes(StandardCharsets.UTF_8);
        // Only what changes is written, so a crash cannot harm the lines before it.
        int from = Math.max(0, Arrays.mismatch(old, all));
        Channels.newOutputStream(channel.position(from)).write(all, from, all.length - from);
        channel.truncate(all.length);
      }
    } catch (IOException | OverlappingFileLockException e) {
      LOG.log(System.Logger.Level.WARNING, "The result of tuning cannot be kept in " + file, e);
    }
  }

  private static boolean isSound(String line) {
    return line.equals(HEADER)
        || line.isBlank()
        || line.startsWith("#")
        || RESULT.matcher(line).matches();
  }

  private static String field(Object value) {
    return value.toString().replaceAll("\\s", " ");
  }

  private static List<String> lines(byte[] content) {
    return new String(content, StandardCharsets.UTF_8).lines().toList();
  }
}
