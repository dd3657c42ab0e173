package io.kernelbind.internal.memory;

import java.util.List;
import java.util.stream.Stream;

/** The parts of an allocation that hold rubbish, because a call that was writing them failed. */
public final class Damage {
  private record Part(long start, long end, Throwable cause) {}

  /** The earliest first. */
  private volatile List<Part> parts = List.of();

  /** Whether Java may write the memory unseen, so that nothing tells when it is sound again. */
  private volatile boolean unknowable;

  /** Throws if any of the bytes hold rubbish. */
  public void check(long start, long bytes) {
    for (Part part : parts) {
      if (Math.max(start, part.start) < Math.min(start + bytes, part.end) && !unknowable) {
        throw new IllegalStateException(
            "it holds rubbish, since a call that was writing it has failed; write it again. "
                + part.cause.getMessage(),
            part.cause);
      }
    }
  }

  public synchronized void spoil(long start, long bytes, Throwable cause) {
    if (parts.stream().noneMatch(part -> part.start <= start && start + bytes <= part.end)) {
      parts =
          Stream.concat(parts.stream(), Stream.of(new Part(start, start + bytes, cause))).toList();
    }
  }

  /** For bytes that have all been written. */
  public void mend(long start, long bytes) {
    if (!parts.isEmpty()) {
      synchronized (this) {
        parts =
            parts.stream()
                .flatMap(
                    part ->
                        Stream.of(
                            new Part(part.start, Math.min(part.end, start), part.cause),
                            new Part(Math.max(part.start, start + bytes), part.end, part.cause)))
                .filter(part -> part.start < part.end)
                .toList();
      }
    }
  }

  /** For a host array of which Java has been given a view. */
  void giveUp() {
    unknowable = true;
  }
}
