package io.kernelbind.samples;

import java.awt.Graphics2D;
import java.awt.geom.Line2D;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;

/**
 * Maps values from {@code low} to {@code high} onto the pixels from {@code start} to {@code end}.
 */
public record Axis(double low, double high, int start, int end) {
  private static final int TICK = 5;

  /** Returns where a value lies. */
  public double pixel(double value) {
    return start + (value - low) / (high - low) * (end - start);
  }

  /** Returns what lies at a pixel. */
  public double value(double pixel) {
    return low + (pixel - start) / (end - start) * (high - low);
  }

  /** Draws the ticks of a horizontal axis, with their numbers, below the row {@code y}. */
  public void drawBelow(Graphics2D pen, int y) {
    for (BigDecimal tick : ticks(60)) {
      double x = pixel(tick.doubleValue());
      pen.draw(new Line2D.Double(x, y, x, y + TICK));
      Lettering.write(pen, tick.toPlainString(), x, y + 16, 0.5);
    }
  }

  /** Draws the ticks of a vertical axis, with their numbers, left of the column {@code x}. */
  public void drawLeftOf(Graphics2D pen, int x) {
    drawBeside(pen, x, -TICK);
  }

  /** The same on the right. */
  public void drawRightOf(Graphics2D pen, int x) {
    drawBeside(pen, x, TICK);
  }

  private void drawBeside(Graphics2D pen, int x, int outwards) {
    for (BigDecimal tick : ticks(35)) {
      double y = pixel(tick.doubleValue());
      pen.draw(new Line2D.Double(x, y, x + outwards, y));
      Lettering.write(pen, tick.toPlainString(), x + 2 * outwards, y, outwards < 0 ? 1 : 0);
    }
  }

  /** Returns round values that are at least {@code pixelsApart} apart. */
  private List<BigDecimal> ticks(int pixelsApart) {
    double least = (high - low) * pixelsApart / Math.abs(end - start);
    int exponent = (int) Math.floor(Math.log10(least));
    double digits = least / Math.pow(10, exponent);
    var step = BigDecimal.valueOf(digits <= 2 ? 2 : digits <= 5 ? 5 : 10, -exponent);
    var ticks = new ArrayList<BigDecimal>();
    for (long i = (long) Math.ceil(low / step.doubleValue()); i * step.doubleValue() <= high; i++) {
      ticks.add(step.multiply(BigDecimal.valueOf(i)).stripTrailingZeros());
    }
    return ticks;
  }
}
