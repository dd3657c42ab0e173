package io.kernelbind.internal.telemetry;

import io.kernelbind.internal.Checks;
import io.kernelbind.internal.ReuseCounter;
import io.kernelbind.internal.jni.Protocol.Step;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The running totals of one kernel. Not thread-safe. */
public final class Tally {
  private static final int LEAST_HINTED_UPLOADS = 10;

  private static final long LEAST_SPLIT_BYTES = 4 << 20;

  /** No bus is so fast that a call which moves this many bytes a nanosecond does much else. */
  private static final long BUS_BOUND_RATE = 8;

  public final String kernel;
  public final Histogram times = new Histogram();
  public final Flow up = new Flow();
  public final Flow down = new Flow();

  /** The launches that had an event, and their time. */
  public long launches;

  public long kernelNanos;

  public long waitedNanos;

  /** The large calls whose transfers could have overlapped. */
  private long worthSplitting;

  /** For each parameter, the array that went up most often. */
  private final Map<String, Repeat> repeats = new TreeMap<>();

  /** For each parameter. It watches several arrays, since each thread may bring its own. */
  private final Map<String, ReuseCounter> uploads = new HashMap<>();

  Tally(String kernel) {
    this.kernel = kernel;
  }

  /** Only a lambda's name has a line. */
  static boolean isLambda(String kernel) {
    return kernel.contains(":") || kernel.equals(Telemetry.OTHERS);
  }

  void add(CallRecord call, boolean whole) {
    worthSplitting += whole && isMostlyTransfers(call) ? 1 : 0;
    times.add(call.end() - call.start());
    waitedNanos += call.waited();
    up.bytes += call.bytesUp();
    down.bytes += call.bytesDown();
    for (CallRecord.Event event : call.events()) {
      long nanos = event.end() - event.start();
      if (event.step() == Step.KERNEL) {
        launches++;
        kernelNanos += nanos;
      } else if (nanos > 0) {
        Flow flow = event.step() == Step.UPLOAD ? up : down;
        flow.timedBytes += event.bytes();
        flow.timedNanos += nanos;
      }
    }
  }

  private static boolean isMostlyTransfers(CallRecord call) {
    if (Math.min(call.bytesUp(), call.bytesDown()) < LEAST_SPLIT_BYTES) {
      return false;
    }
    if (call.events().isEmpty()) {
      return !call.device().hasUnifiedMemory()
          && call.bytesUp() + call.bytesDown() > BUS_BOUND_RATE * (call.end() - call.start());
    }
    return call.events().stream()
            .mapToLong(
                event -> (event.step() == Step.KERNEL ? -1 : 1) * (event.end() - event.start()))
            .sum()
        > 0;
  }

  void uploaded(String parameter, int hash, long bytes) {
    long seen = uploads.computeIfAbsent(parameter, name -> new ReuseCounter(32, 32)).count(hash);
    if (seen >= LEAST_HINTED_UPLOADS) {
      repeated(parameter, new Repeat(seen, seen * bytes));
    }
  }

  Tally add(Tally other) {
    addFigures(other, 1);
    other.repeats.forEach(this::repeated);
    return this;
  }

  /**
   * Takes an earlier state of the same totals away. A hint stays if its array has gone up again.
   */
  void subtract(Tally earlier) {
    addFigures(earlier, -1);
    earlier.repeats.forEach(repeats::remove);
  }

  private void addFigures(Tally other, int sign) {
    times.add(other.times, sign);
    up.add(other.up, sign);
    down.add(other.down, sign);
    launches += sign * other.launches;
    kernelNanos += sign * other.kernelNanos;
    waitedNanos += sign * other.waitedNanos;
    worthSplitting += sign * other.worthSplitting;
  }

  private void repeated(String parameter, Repeat repeat) {
    repeats.merge(parameter, repeat, (a, b) -> a.volume() >= b.volume() ? a : b);
  }

  Stream<String> hints() {
    String split =
        kernel
            + ": transfers took most of "
            + Checks.count(worthSplitting, "large call")
            + ". If each step of the range keeps to its own share of an array, mark that @Split,"
            + " and they will overlap.";
    return Stream.concat(repeatHints(), Stream.of(split).limit(worthSplitting));
  }

  private Stream<String> repeatHints() {
    return repeats.entrySet().stream()
        .map(
            entry ->
                String.format(
                    Locale.ROOT,
                    "%s: the same array went up %,d times as '%s', %s in all. %s",
                    kernel,
                    entry.getValue().times(),
                    entry.getKey(),
                    ProfileTable.size(entry.getValue().volume()),
                    isLambda(kernel)
                        ? "Use keep(array), or make the calls in one batch."
                        : "Keep it in a DeviceArray, or in a HostArray if Java needs it between"
                            + " calls."));
  }

  /** The bytes that went in one direction, and the part of it whose transfers were timed. */
  public static final class Flow {
    public long bytes;
    long timedBytes;
    long timedNanos;

    private void add(Flow other, int sign) {
      bytes += sign * other.bytes;
      timedBytes += sign * other.timedBytes;
      timedNanos += sign * other.timedNanos;
    }
  }

  /** One array's uploads: how many, and their bytes together. */
  private record Repeat(long times, long volume) {}
}
