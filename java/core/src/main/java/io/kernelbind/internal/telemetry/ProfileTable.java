package io.kernelbind.internal.telemetry;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;

/** Lays a profile out as text, in ASCII so that it survives any console. */
public final class ProfileTable {
  private static final List<String> HEADINGS =
      List.of(
          "kernel",
          "calls",
          "median",
          "p99",
          "total",
          "waited",
          "in kernel",
          "up",
          "GB/s up",
          "down",
          "GB/s down");
  private static final String NONE = "-";

  /** The least that two decimals show, in GB/s. */
  private static final double LEAST_RATE = 0.01;

  private ProfileTable() {}

  static String format(Snapshot profile) {
    Collection<String> owners = profile.owners();
    if (profile.kernels().isEmpty()) {
      return owners.isEmpty() ? "No calls" : String.join(", ", owners) + ": no calls";
    }
    var lines = new StringJoiner("\n");
    var devices = new StringJoiner(", ", String.join(", ", owners) + ": ", "");
    profile
        .callsByDevice()
        .forEach(
            (device, calls) ->
                devices.add(
                    count(calls) + (calls == 1 ? " call" : " calls") + " on " + device.name()));
    lines.add(devices.toString());

    var rows = new ArrayList<List<String>>();
    rows.add(HEADINGS);
    profile.kernels().forEach(kernel -> rows.add(row(kernel)));
    if (profile.batches().times.count() > 0) {
      rows.add(row(profile.batches()).subList(0, HEADINGS.indexOf("waited")));
    }
    int[] widths = new int[HEADINGS.size()];
    for (List<String> row : rows) {
      for (int i = 0; i < row.size(); i++) {
        widths[i] = Math.max(widths[i], row.get(i).length());
      }
    }
    for (List<String> row : rows) {
      var line = new StringBuilder(row.get(0)).append(" ".repeat(widths[0] - row.get(0).length()));
      for (int i = 1; i < row.size(); i++) {
        line.append(" ".repeat(2 + widths[i] - row.get(i).length())).append(row.get(i));
      }
      lines.add(line);
    }
    profile.hints().forEach(hint -> lines.add("Hint: " + hint));
    return lines.toString();
  }

  private static List<String> row(Tally kernel) {
    Histogram times = kernel.times;
    return List.of(
        kernel.kernel,
        count(times.count()),
        time(times.percentile(50)),
        time(times.percentile(99)),
        time(times.sum()),
        time(kernel.waitedNanos),
        kernel.launches == 0 ? NONE : time(kernel.kernelNanos),
        size(kernel.up.bytes),
        rate(kernel.up, times.sum()),
        size(kernel.down.bytes),
        rate(kernel.down, times.sum()));
  }

  /** Without timed transfers, the bytes over the time of the whole calls are a lower bound. */
  private static String rate(Tally.Flow flow, long callNanos) {
    if (flow.timedBytes > 0 && flow.timedNanos > 0) {
      double rate = (double) flow.timedBytes / flow.timedNanos;
      return rate < LEAST_RATE ? "<" + figure(LEAST_RATE) : figure(rate);
    }
    double bound = callNanos == 0 ? 0 : (double) flow.bytes / callNanos;
    // A bound too small to show says nothing, and one that is rounded up is false.
    return bound < LEAST_RATE ? NONE : ">" + figure(bound, RoundingMode.DOWN);
  }

  public static String time(long nanos) {
    return scaled(nanos, 1000, "ns", "us", "ms", "s");
  }

  static String size(long bytes) {
    return scaled(bytes, 1024, "B", "KiB", "MiB", "GiB", "TiB");
  }

  private static String scaled(long amount, int step, String... units) {
    double value = (double) amount;
    int unit = 0;
    for (; value >= step && unit < units.length - 1; unit++) {
      value /= step;
    }
    return (unit == 0 ? Long.toString(amount) : figure(value)) + " " + units[unit];
  }

  private static String figure(double value) {
    return figure(value, RoundingMode.HALF_UP);
  }

  private static String figure(double value, RoundingMode rounding) {
    int decimals = value >= 100 ? 0 : value >= 10 ? 1 : 2;
    return BigDecimal.valueOf(value).setScale(decimals, rounding).toPlainString();
  }

  private static String count(long count) {
    return String.format(Locale.ROOT, "%,d", count);
  }
}
