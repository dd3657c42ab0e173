package io.kernelbind;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads the steps that the native library timed. Each is nine numbers: call, kind, argument, bytes,
 * queue, and the times queued, submitted, started and ended.
 */
final class Spans {
  private static final int WIDTH = 9;
  private static final int FIRST_TIME = 5;
  private static final List<Profile.Event.Kind> KINDS = List.of(Profile.Event.Kind.values());
  private static final Comparator<Profile.Event> IN_ORDER =
      Comparator.comparing(Profile.Event::kind).thenComparingLong(Profile.Event::start);

  private Spans() {}

  /** Times arrive as distances from the present, so this must follow the native call at once. */
  static long @Nullable [] onOurClock(long @Nullable [] spans) {
    if (spans != null) {
      long now = System.nanoTime();
      for (int at = 0; at < spans.length; at++) {
        spans[at] += at % WIDTH >= FIRST_TIME ? now : 0;
      }
    }
    return spans;
  }

  /** The events of each call, given the kernels of the calls by their numbers. */
  static List<List<Profile.Event>> events(long @Nullable [] spans, List<Signature> kernels) {
    var calls = new ArrayList<List<Profile.Event>>(kernels.size());
    kernels.forEach(kernel -> calls.add(new ArrayList<>(4)));
    for (int at = 0; spans != null && at < spans.length; at += WIDTH) {
      Signature kernel = kernels.get((int) spans[at]);
      Profile.Event.Kind kind = KINDS.get((int) spans[at + 1]);
      String label =
          kind == Profile.Event.Kind.KERNEL
              ? kernel.name()
              : kernel.parameters().get((int) spans[at + 2]).name();
      calls
          .get((int) spans[at])
          .add(
              new Profile.Event(
                  kind,
                  label,
                  spans[at + 3],
                  spans[at + 4],
                  spans[at + 5],
                  spans[at + 6],
                  spans[at + 7],
                  spans[at + 8]));
    }
    calls.forEach(events -> events.sort(IN_ORDER));
    return calls;
  }
}
