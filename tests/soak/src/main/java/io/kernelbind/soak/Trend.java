package io.kernelbind.soak;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * One gauge's readings over a run. The first quarter is warm-up; the last is held to the second.
 */
final class Trend {
  /** A reading with the caches as the load left them, and one after trimming the device. */
  record Point(double minutes, double cached, double trimmed) {}

  private final Gauge gauge;
  private final List<Point> points = new ArrayList<>();

  Trend(Gauge gauge) {
    this.gauge = gauge;
  }

  Gauge gauge() {
    return gauge;
  }

  List<Point> points() {
    return points;
  }

  void add(Point point) {
    points.add(point);
  }

  boolean isFlat() {
    return median(3) - median(1) <= gauge.allowance();
  }

  private double median(int quarter) {
    List<Point> part =
        points.subList(points.size() * quarter / 4, points.size() * (quarter + 1) / 4);
    return part.stream().mapToDouble(Point::trimmed).sorted().toArray()[part.size() / 2];
  }

  @Override
  public String toString() {
    return String.format(
        Locale.ROOT,
        "%s: %.2f, then %.2f: %s",
        gauge.name(),
        median(1),
        median(3),
        isFlat() ? "flat" : "GROWING");
  }
}
