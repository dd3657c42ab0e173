package io.kernelbind.soak;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/** Draws trends as SVG, one panel each. It needs no module of the JDK but {@code java.base}. */
final class Plot {
  private static final int WIDTH = 900;
  private static final int LEFT = 64;
  private static final int RIGHT = WIDTH - 32;
  private static final int HEADER = 64;
  private static final int PANEL = 210;
  private static final int CHART = 144;
  private static final String CACHED = "#e09a4c";
  private static final String TRIMMED = "#1f5fa8";

  private final StringBuilder svg = new StringBuilder();

  private Plot() {}

  static String of(String title, List<Trend> trends) {
    Plot plot = new Plot();
    plot.add(
        "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif'"
            + " font-size='12'><rect width='100%%' height='100%%' fill='white'/>",
        WIDTH, HEADER + PANEL * trends.size());
    plot.text(LEFT, 24, "font-size='14' font-weight='bold'", title);
    plot.text(LEFT, 46, "fill='" + CACHED + "'", "with the caches as the load left them");
    plot.text(LEFT + 260, 46, "fill='" + TRIMMED + "'", "after trim()");
    plot.text(LEFT + 360, 46, "fill='#666'", "The shaded quarter is warm-up.");
    for (int i = 0; i < trends.size(); i++) {
      plot.panel(trends.get(i), HEADER + PANEL * i + 24);
    }
    return plot.svg.append("</svg>\n").toString();
  }

  private void panel(Trend trend, int top) {
    List<Trend.Point> points = trend.points();
    int bottom = top + CHART;
    double end = points.get(points.size() - 1).minutes();
    double most =
        points.stream().mapToDouble(it -> Math.max(it.cached(), it.trimmed())).max().orElseThrow();
    double step = roundStep(Math.max(most, 1) / 4);
    double steps = Math.floor(most / step) + 1;
    double across = (RIGHT - LEFT) / end;
    double up = CHART / (steps * step);

    String colour = trend.isFlat() ? "black" : "#c00";
    text(LEFT, top - 10, "font-weight='bold' fill='" + colour + "'", trend.toString());
    add(
        "<rect x='%d' y='%d' width='%.1f' height='%d' fill='#f2f2f2'/>",
        LEFT, top, points.get(points.size() / 4).minutes() * across, CHART);
    for (int i = 0; i <= steps; i++) {
      double y = bottom - i * step * up;
      add("<path d='M%d %.1f H%d' stroke='#ddd'/>", LEFT, y, RIGHT);
      text(LEFT - 8, y + 4, "text-anchor='end'", plain(i * step));
    }
    double tick = roundStep(end / 8);
    for (int i = 0; i * tick <= end; i++) {
      text(LEFT + i * tick * across, bottom + 18, "text-anchor='middle'", plain(i * tick) + " min");
    }
    ToDoubleFunction<Trend.Point> x = it -> LEFT + it.minutes() * across;
    line(points, CACHED, x, it -> bottom - it.cached() * up);
    line(points, TRIMMED, x, it -> bottom - it.trimmed() * up);
  }

  private void line(
      List<Trend.Point> points,
      String colour,
      ToDoubleFunction<Trend.Point> x,
      ToDoubleFunction<Trend.Point> y) {
    String path =
        points.stream()
            .map(
                it ->
                    String.format(
                        Locale.ROOT, "%.1f,%.1f", x.applyAsDouble(it), y.applyAsDouble(it)))
            .collect(Collectors.joining(" "));
    add("<polyline fill='none' stroke='%s' stroke-width='1.5' points='%s'/>", colour, path);
  }

  private void text(double x, double y, String attributes, String text) {
    String escaped = text.replace("&", "&amp;").replace("<", "&lt;");
    add("<text x='%.1f' y='%.1f' %s>%s</text>", x, y, attributes, escaped);
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation would be a dependency.
  private void add(String format, Object... values) {
    svg.append(String.format(Locale.ROOT, format, values)).append('\n');
  }

  /** The next of 1, 2 or 5 times a power of ten. */
  private static double roundStep(double least) {
    double power = Math.pow(10, Math.floor(Math.log10(least)));
    double digit = least / power;
    return power * (digit <= 1 ? 1 : digit <= 2 ? 2 : digit <= 5 ? 5 : 10);
  }

  private static String plain(double value) {
    return new BigDecimal(value, new MathContext(6)).stripTrailingZeros().toPlainString();
  }
}
