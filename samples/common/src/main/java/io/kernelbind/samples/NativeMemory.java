package io.kernelbind.samples;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.management.JMException;
import javax.management.ObjectName;

/**
 * Measures the process's resident memory outside the Java heap, on Linux. That includes the JVM's
 * own compiled code and bookkeeping, so a few MiB either way are noise.
 */
final class NativeMemory {
  private static final Pattern HEAP_RANGE =
      Pattern.compile("\\[0x(\\p{XDigit}+),.*0x(\\p{XDigit}+)[)\\]]");
  private static final Pattern MAPPING = Pattern.compile("(\\p{XDigit}+)-");

  private NativeMemory() {}

  static OptionalLong bytes() {
    try {
      List<Span> heap = heap();
      long bytes = 0;
      boolean inHeap = false;
      for (String line :
          Files.readAllLines(Path.of("/proc/self/smaps"), StandardCharsets.ISO_8859_1)) {
        Matcher mapping = MAPPING.matcher(line);
        if (mapping.lookingAt()) {
          long start = Long.parseUnsignedLong(mapping.group(1), 16);
          inHeap = heap.stream().anyMatch(span -> start >= span.from() && start < span.to());
        } else if (!inHeap && line.startsWith("Anonymous:")) {
          bytes += 1024 * Long.parseLong(line.replaceAll("\\D", ""));
        }
      }
      return OptionalLong.of(bytes);
    } catch (IOException | JMException e) {
      return OptionalLong.empty();
    }
  }

  /** ZGC names no addresses, but its heap is not anonymous memory either. */
  private static List<Span> heap() throws JMException {
    var commands = new ObjectName("com.sun.management:type=DiagnosticCommand");
    Object info =
        ManagementFactory.getPlatformMBeanServer().invoke(commands, "gcHeapInfo", null, null);
    return HEAP_RANGE
        .matcher(info.toString())
        .results()
        .map(
            range ->
                new Span(
                    Long.parseUnsignedLong(range.group(1), 16),
                    Long.parseUnsignedLong(range.group(2), 16)))
        .toList();
  }

  private record Span(long from, long to) {}
}
