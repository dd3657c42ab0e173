package io.kernelbind.samples.ultrasound;

import static io.kernelbind.samples.Lettering.write;
import static io.kernelbind.samples.Lettering.writeUpwards;

import io.kernelbind.samples.Axis;
import java.awt.BasicStroke;
import java.awt.Color;
import java.awt.Graphics2D;
import java.awt.RenderingHints;
import java.awt.geom.Ellipse2D;
import java.awt.geom.Path2D;
import java.awt.image.BufferedImage;

/** Draws a map of a field with its colour scale, above its axis beside the closed form. */
final class Plot {
  private static final int WIDTH = 760;
  private static final int LEFT = 70;
  private static final int RIGHT = 630;
  private static final int TOP = 20;
  private static final Color INK = new Color(0x222222);
  private static final Color DOTS = new Color(0xD9532C);
  private static final int[] SCALE = {0x0A0A28, 0x3B2482, 0x9C2F7F, 0xE8603C, 0xFBB835, 0xFFFBD0};

  private final Transducer bowl;
  private final Field field;
  private final double peak;
  private final Axis z;
  private final Axis x;
  private final Axis gain;
  private final BufferedImage image;
  private final Graphics2D pen;

  private Plot(Transducer bowl, Field field) {
    this.bowl = bowl;
    this.field = field;
    peak = field.peak();
    double length = 2 * bowl.focus();
    double reach = bowl.diameter() * 4 / 7;
    // True to scale, unless the beam is so slim that its map would be a line.
    int bottom = TOP + Math.max(160, (int) Math.round((RIGHT - LEFT) * 2 * reach / length));
    z = new Axis(0, length, LEFT, RIGHT);
    x = new Axis(-reach, reach, bottom, TOP);
    gain = new Axis(0, 1.1 * peak, bottom + 180, bottom + 40);
    image = new BufferedImage(WIDTH, gain.start() + 55, BufferedImage.TYPE_INT_RGB);
    pen = image.createGraphics();
  }

  static BufferedImage of(Transducer bowl, Field field) {
    return new Plot(bowl, field).draw();
  }

  private BufferedImage draw() {
    pen.setColor(Color.WHITE);
    pen.fillRect(0, 0, image.getWidth(), image.getHeight());
    pen.setRenderingHint(RenderingHints.KEY_ANTIALIASING, RenderingHints.VALUE_ANTIALIAS_ON);
    pen.setRenderingHint(RenderingHints.KEY_STROKE_CONTROL, RenderingHints.VALUE_STROKE_PURE);
    pen.setStroke(new BasicStroke(1.3f, BasicStroke.CAP_ROUND, BasicStroke.JOIN_ROUND));
    pen.setColor(INK);
    drawMap();
    drawBowl();
    drawColourScale();
    drawAxialCurve();
    pen.dispose();
    return image;
  }

  private void drawMap() {
    for (int row = x.end(); row < x.start(); row++) {
      for (int column = LEFT; column < RIGHT; column++) {
        double value = field.between(z.value(column + 0.5), x.value(row + 0.5));
        if (!Double.isNaN(value)) {
          image.setRGB(column, row, colour(value));
        }
      }
    }
    drawFrame(x, "x (mm)");
  }

  private void drawBowl() {
    var arc = new Path2D.Double();
    arc.moveTo(z.pixel(bowl.depth()), x.pixel(-bowl.diameter() / 2));
    for (int i = -49; i <= 50; i++) {
      double across = bowl.diameter() * (i / 100.0);
      arc.lineTo(z.pixel(bowl.depthAt(across)), x.pixel(across));
    }
    pen.fill(new BasicStroke(4).createStrokedShape(arc));
  }

  private void drawColourScale() {
    int left = RIGHT + 20;
    int right = left + 18;
    var scale = new Axis(0, peak, x.start(), x.end());
    for (int row = scale.end(); row < scale.start(); row++) {
      for (int column = left; column < right; column++) {
        image.setRGB(column, row, colour(scale.value(row + 0.5)));
      }
    }
    pen.drawRect(left, scale.end(), right - left, scale.start() - scale.end());
    scale.drawRightOf(pen, right);
    writeUpwards(pen, "gain", WIDTH - 30, scale);
  }

  private void drawAxialCurve() {
    Grid grid = field.grid();
    var curve = new Path2D.Double();
    curve.moveTo(z.pixel(grid.nearest()), gain.pixel(bowl.onAxis(grid.nearest())));
    for (double pixel = z.pixel(grid.nearest()); pixel <= RIGHT; pixel += 0.25) {
      curve.lineTo(pixel, gain.pixel(Math.min(gain.high(), bowl.onAxis(z.value(pixel)))));
    }
    pen.draw(curve);
    drawFrame(gain, "axial gain");
    write(pen, "z (mm)", (LEFT + RIGHT) / 2.0, gain.start() + 38, 0.5);
    pen.drawLine(RIGHT + 16, gain.end() + 12, RIGHT + 36, gain.end() + 12);
    write(pen, "O'Neil", RIGHT + 44, gain.end() + 12, 0);
    write(pen, "kernel", RIGHT + 44, gain.end() + 34, 0);

    pen.setColor(DOTS);
    drawDot(RIGHT + 26, gain.end() + 34);
    int every = Math.max(1, grid.columns() / 60);
    for (int column = 0; column < grid.columns() && grid.z(column) <= z.high(); column += every) {
      drawDot(z.pixel(grid.z(column)), gain.pixel(field.at(column, grid.axis())));
    }
  }

  private void drawDot(double centreX, double centreY) {
    pen.fill(new Ellipse2D.Double(centreX - 2.5, centreY - 2.5, 5, 5));
  }

  private void drawFrame(Axis vertical, String title) {
    int bottom = vertical.start();
    pen.drawRect(LEFT, vertical.end(), RIGHT - LEFT, bottom - vertical.end());
    z.drawBelow(pen, bottom);
    vertical.drawLeftOf(pen, LEFT);
    writeUpwards(pen, title, 16, vertical);
  }

  private int colour(double value) {
    double place = value / peak * (SCALE.length - 1);
    int below = Math.min((int) place, SCALE.length - 2);
    int rgb = 0;
    for (int shift = 0; shift < 24; shift += 8) {
      int from = (SCALE[below] >> shift) & 0xFF;
      int to = (SCALE[below + 1] >> shift) & 0xFF;
      rgb |= (int) Math.round(from + (place - below) * (to - from)) << shift;
    }
    return rgb;
  }
}
