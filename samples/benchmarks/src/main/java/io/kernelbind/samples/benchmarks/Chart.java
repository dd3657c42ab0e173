package io.kernelbind.samples.benchmarks;

import java.util.List;
import java.util.Locale;

/** An SVG chart with a bar for each comparison: its ratio, on a logarithmic axis. */
final class Chart {
  private static final int WIDTH = 960;
  private static final int LEFT = 470;
  private static final int RIGHT = WIDTH - 70;
  private static final int TOP = 72;
  private static final int ROW = 20;

  private final StringBuilder svg = new StringBuilder();

  /** The axis runs between these powers of ten. */
  private final int low;

  private final int high;

  private Chart(List<Row> rows) {
    var powers =
        rows.stream()
            .mapToDouble(Row::ratio)
            .filter(ratio -> ratio > 0)
            .map(Math::log10)
            .summaryStatistics();
    low = (int) Math.floor(Math.min(-1, powers.getMin()));
    high = (int) Math.ceil(Math.max(1, powers.getMax()));
  }

  static String of(String title, List<Row> all) {
    List<Row> rows = all.stream().filter(row -> !row.isScaling()).toList();
    return new Chart(rows).draw(title, rows);
  }

  private String draw(String title, List<Row> rows) {
    int bottom = TOP + ROW * rows.size();
    add(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 %d %d' font-family='sans-serif'"
            + " font-size='12'>",
        WIDTH, bottom + 16);
    add("<rect width='100%%' height='100%%' fill='white'/>");
    add("<text x='12' y='22' font-size='15' font-weight='bold'>%s</text>", escape(title));
    text(12, 42, "start", "The other's time over Kernelbind's. Right of 1x, Kernelbind is faster.");
    for (int power = low; power <= high; power++) {
      double ratio = Math.pow(10, power);
      add("<path d='M%d %dV%d' stroke='%s'/>", x(ratio), TOP, bottom, power == 0 ? "#333" : "#ddd");
      text(
          x(ratio),
          TOP - 6,
          "middle",
          String.format(Locale.ROOT, "%." + Math.max(0, -power) + "fx", ratio));
    }
    for (int i = 0; i < rows.size(); i++) {
      boolean first = i == 0 || !rows.get(i - 1).workload().equals(rows.get(i).workload());
      bar(rows.get(i), TOP + ROW * i, first);
    }
    return svg.append("</svg>\n").toString();
  }

  private void bar(Row row, int top, boolean firstOfWorkload) {
    int baseline = top + 14;
    String ours = row.comparison().ours().title();
    String other = row.comparison().other().title();
    if (firstOfWorkload) {
      text(12, baseline, "start", row.workload().name());
    }
    text(150, baseline, "start", ours + " against " + other);
    double ratio = row.ratio();
    int from = Math.min(x(1), ratio == 0 ? x(1) : x(ratio));
    int to = Math.max(x(1), ratio == 0 ? x(1) : x(ratio));
    add(
        "<rect x='%d' y='%d' width='%d' height='14' fill='%s'/>",
        from, top + 3, to - from, ratio < 1 ? "#d55e00" : "#0072b2");
    String label =
        row.ours().failure() != null
            ? ours + ": " + row.ours().failure()
            : row.other().failure() != null
                ? other + ": " + row.other().failure()
                : ratio == 0 ? "not compared" : Row.figure(ratio) + "x";
    text(to + 5, baseline, "start", label);
  }

  private int x(double ratio) {
    return LEFT + (int) Math.round((RIGHT - LEFT) * (Math.log10(ratio) - low) / (high - low));
  }

  private void text(int x, int y, String anchor, String text) {
    add("<text x='%d' y='%d' text-anchor='%s'>%s</text>", x, y, anchor, escape(text));
  }

  @SuppressWarnings("AnnotateFormatMethod") // That annotation would be a dependency.
  private void add(String format, Object... values) {
    svg.append(String.format(Locale.ROOT, format, values)).append('\n');
  }

  private static String escape(String text) {
    return text.replace("&", "&amp;").replace("<", "&lt;");
  }
}
