package io.kernelbind.samples.risk;

import static io.kernelbind.samples.Lettering.write;
import static io.kernelbind.samples.Lettering.writeUpwards;

import io.kernelbind.samples.Axis;
import java.awt.BasicStroke;
import java.awt.Color;
import java.awt.Graphics2D;
import java.awt.RenderingHints;
import java.awt.image.BufferedImage;
import java.util.Arrays;

/** Draws a histogram of losses, with the worst hundredth of them in another colour. */
final class Plot {
  static final Color USUAL = new Color(0x4878A8);
  static final Color WORST = new Color(0xD9532C);

  private static final Color INK = new Color(0x222222);
  private static final int LEFT = 100;
  private static final int RIGHT = 740;
  private static final int TOP = 20;
  private static final int BOTTOM = 320;
  private static final int BAR = 8;
  private static final double MILLION = 1e6;

  private Plot() {}

  static BufferedImage of(Distribution losses) {
    // The margin gives a single scenario an axis too.
    double low = losses.quantile(0.0001) - 1000;
    double high = losses.quantile(0.9999) + 1000;
    long[] counts = losses.histogram(low, high, (RIGHT - LEFT) / BAR);
    var loss = new Axis(low / MILLION, high / MILLION, LEFT, RIGHT);
    var count =
        new Axis(0, 10 + 1.1 * (double) Arrays.stream(counts).max().orElseThrow(), BOTTOM, TOP);
    int limit = (int) loss.pixel(losses.quantile(0.99) / MILLION);

    var image = new BufferedImage(RIGHT + 30, BOTTOM + 55, BufferedImage.TYPE_INT_RGB);
    Graphics2D pen = image.createGraphics();
    pen.setColor(Color.WHITE);
    pen.fillRect(0, 0, image.getWidth(), image.getHeight());
    for (int x = LEFT; x < RIGHT; x++) {
      pen.setColor(x < limit ? USUAL : WORST);
      pen.drawLine(x, (int) count.pixel((double) counts[(x - LEFT) / BAR]), x, BOTTOM);
    }

    pen.setRenderingHint(RenderingHints.KEY_ANTIALIASING, RenderingHints.VALUE_ANTIALIAS_ON);
    pen.setRenderingHint(RenderingHints.KEY_STROKE_CONTROL, RenderingHints.VALUE_STROKE_PURE);
    pen.setStroke(new BasicStroke(1.3f, BasicStroke.CAP_ROUND, BasicStroke.JOIN_ROUND));
    pen.setColor(INK);
    pen.drawLine(limit, TOP, limit, BOTTOM);
    write(pen, "99%", limit - 10, TOP + 16, 1);
    drawFrame(pen, loss, count);
    pen.dispose();
    return image;
  }

  private static void drawFrame(Graphics2D pen, Axis loss, Axis count) {
    pen.drawRect(LEFT, TOP, RIGHT - LEFT, BOTTOM - TOP);
    loss.drawBelow(pen, BOTTOM);
    count.drawLeftOf(pen, LEFT);
    write(pen, "loss (millions)", (LEFT + RIGHT) / 2.0, BOTTOM + 38, 0.5);
    writeUpwards(pen, "scenarios", 16, count);
  }
}
