package io.kernelbind;

import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The running totals of one kernel. Not thread-safe. */
final class Tally {
  final String kernel;
  final Histogram times = new Histogram();
  final Flow up = new Flow();
  final Flow down = new Flow();

  /** The launches that had an event, and their time. */
  long launches;

  long kernelNanos;

  /** For each parameter, the array that went up most often. */
  private final Map<String, Repeat> repeats = new TreeMap<>();

  Tally(String kernel) {
    this.kernel = kernel;
  }

  void add(Profile.Call call) {
    times.add(call.end() - call.start());
    up.bytes += call.bytesUp();
    down.bytes += call.bytesDown();
    for (Profile.Event event : call.events()) {
      long nanos = event.end() - event.start();
      if (event.kind() == Profile.Event.Kind.KERNEL) {
        launches++;
        kernelNanos += nanos;
      } else if (nanos > 0) {
        Flow flow = event.kind() == Profile.Event.Kind.UPLOAD ? up : down;
        flow.timedBytes += event.bytes();
        flow.timedNanos += nanos;
      }
    }
  }

  void add(Tally other) {
    times.add(other.times);
    up.add(other.up);
    down.add(other.down);
    launches += other.launches;
    kernelNanos += other.kernelNanos;
    other.repeats.forEach(this::repeated);
  }

  void repeated(String parameter, Repeat repeat) {
    repeats.merge(parameter, repeat, (a, b) -> a.volume() >= b.volume() ? a : b);
  }

  Stream<String> hints() {
    return repeats.entrySet().stream()
        .map(
            entry ->
                String.format(
                    Locale.ROOT,
                    "%s: the same array went up %,d times as '%s', %s in all. Keep it in a"
                        + " DeviceArray, or in a HostArray if Java needs it between calls.",
                    kernel,
                    entry.getValue().times(),
                    entry.getKey(),
                    ProfileTable.size(entry.getValue().volume())));
  }

  /** The traffic in one direction, and the part of it whose transfers were timed. */
  static final class Flow {
    long bytes;
    long timedBytes;
    long timedNanos;

    private void add(Flow other) {
      bytes += other.bytes;
      timedBytes += other.timedBytes;
      timedNanos += other.timedNanos;
    }
  }

  /** One array's uploads: how many, and their bytes together. */
  record Repeat(long times, long volume) {}
}
