package io.kernelbind.tuner;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Results as lines of text, of which docs/formats.md gives the format. Writers take turns by a
 * lock. They add lines, and turn those that are damaged or outdated into comments.
 */
final class ResultFile {
  private static final String HEADER = "kernelbind-tuning 1";
  private static final Pattern RESULT =
      Pattern.compile("([0-9a-f]{32})\t([^\t]*)\t.* us", Pattern.DOTALL);
  private static final Pattern LINE = Pattern.compile("[^\r\n]+");

  /** An editor may have put a byte-order mark before it. */
  private static final Pattern ANY_HEADER =
      Pattern.compile("(?:\u00EF\u00BB\u00BF)?(kernelbind-tuning \\d+)[ \t]*");

  /** The keys of one problem agree in so many digits, and the rest tell its searches apart. */
  private static final int GENERAL_DIGITS = 16;

  private static final System.Logger LOG = System.getLogger("io.kernelbind");

  private ResultFile() {}

  /** The key of whatever these parts describe. */
  static String key(Stream<String> parts) {
    try {
      MessageDigest digest = MessageDigest.getInstance("SHA-256");
      parts.forEach(part -> digest.update((part + "\n").getBytes(UTF_8)));
      return HexFormat.of().formatHex(digest.digest(), 0, 16);
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("every JDK has SHA-256", e);
    }
  }

  /** A key that {@link #find} finds under {@code general}, and that also depends on these parts. */
  static String narrow(String general, Stream<String> parts) {
    return general.substring(0, GENERAL_DIGITS) + key(parts).substring(GENERAL_DIGITS);
  }

  /**
   * The choices that are stored under a key or a narrower one, the latest first, with their keys.
   * It is synchronized since closing the file would drop a writer's lock.
   */
  static synchronized Map<Choice, Set<String>> find(
      Path file, String general, List<Choice> choices) {
    if (Files.exists(file) && !Files.isRegularFile(file)) {
      throw new IllegalArgumentException("Tuner: " + file + " is not a file. Name another.");
    }
    List<String> lines;
    try (InputStream in = Files.newInputStream(file)) {
      lines = read(in, file).lines().toList();
    } catch (NoSuchFileException e) {
      return Map.of();
    } catch (IOException e) {
      throw new UncheckedIOException("Tuner: cannot read " + file, e);
    }
    Map<Choice, Set<String>> found = new LinkedHashMap<>();
    List<Integer> damaged = new ArrayList<>();
    for (int i = lines.size() - 1; i >= 0; i--) {
      Matcher result = RESULT.matcher(lines.get(i));
      if (result.matches() && general.regionMatches(0, result.group(1), 0, GENERAL_DIGITS)) {
        String text = new String(result.group(2).getBytes(ISO_8859_1), UTF_8);
        Optional<Choice> choice =
            choices.stream().filter(each -> field(each).equals(text)).findAny();
        if (choice.isPresent()) {
          found.computeIfAbsent(choice.get(), first -> new HashSet<>()).add(result.group(1));
        } else {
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
              .formatted(file, Collections.min(damaged)));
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
        String before = read(Channels.newInputStream(channel), file);
        String kept =
            LINE.matcher(before.isEmpty() ? HEADER : before)
                .replaceAll(
                    each -> isSound(each.group()) && !each.group().startsWith(key) ? "$0" : "# $0");
        String added = new String(line.getBytes(UTF_8), ISO_8859_1);
        byte[] old = before.getBytes(ISO_8859_1);
        byte[] all = (kept + (kept.endsWith("\n") ? "" : "\n") + added).getBytes(ISO_8859_1);
        // Only what changes is written, so a crash cannot harm the lines before it.
        int from = Math.max(0, Arrays.mismatch(old, all));
        Channels.newOutputStream(channel.position(from)).write(all, from, all.length - from);
      }
    } catch (IOException | IllegalArgumentException | OverlappingFileLockException e) {
      LOG.log(System.Logger.Level.WARNING, "The result of tuning cannot be kept in " + file, e);
    }
  }

  private static boolean isSound(String line) {
    return ANY_HEADER.matcher(line).matches()
        || line.isBlank()
        || line.startsWith("#")
        || RESULT.matcher(line).matches();
  }

  private static String field(Object value) {
    return value.toString().replaceAll("\\s", " ");
  }

  /**
   * Gives a character for each byte, so that whatever is written back is as it was. Of a file that
   * is refused, only the start is read.
   */
  private static String read(InputStream in, Path file) throws IOException {
    String start = new String(in.readNBytes(256), ISO_8859_1);
    Matcher header = ANY_HEADER.matcher(start.lines().findFirst().orElse(HEADER));
    if (!header.matches()) {
      throw new IllegalArgumentException(
          "Tuner: %s is no tuning file, which is UTF-8 text whose first line is \"%s\". Name another file."
              .formatted(file, HEADER));
    }
    if (!header.group(1).equals(HEADER)) {
      throw new IllegalArgumentException(
          "Tuner: %s is \"%s\", and this release reads only \"%s\". Name another file."
              .formatted(file, header.group(1), HEADER));
    }
    return start + new String(in.readAllBytes(), ISO_8859_1);
  }
}
