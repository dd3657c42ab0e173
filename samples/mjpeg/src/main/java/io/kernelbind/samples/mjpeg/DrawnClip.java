package io.kernelbind.samples.mjpeg;

import java.awt.Color;
import java.awt.Graphics2D;
import java.awt.RenderingHints;
import java.awt.geom.Ellipse2D;
import java.awt.geom.Path2D;
import java.nio.ByteBuffer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A clip that needs no file: balls bounce in front of passing hills. */
final class DrawnClip implements Clip {
  private static final int BALLS = 7;

  private final Format format;
  private final int length;
  private int next;

  DrawnClip(Format format, int length) {
    this.format = format;
    this.length = length;
  }

  @Override
  public Format format() {
    return format;
  }

  @Override
  public long length() {
    return length;
  }

  @Override
  public @Nullable Load next(Supplier<ByteBuffer> target) {
    if (next == length) {
      return null;
    }
    double seconds = (double) next++ / format.rate().over();
    return () -> ImageClip.paint(format, target.get(), canvas -> draw(canvas, seconds));
  }

  private void draw(Graphics2D canvas, double seconds) {
    for (int y = 0; y < format.height(); y++) {
      float down = (float) y / format.height();
      canvas.setColor(new Color(0.2f + 0.8f * down, 0.4f + 0.45f * down, 0.85f - 0.2f * down));
      canvas.fillRect(0, y, format.width(), 1);
    }

    // From here on the picture is 1 high.
    double width = (double) format.width() / format.height();
    canvas.setRenderingHint(RenderingHints.KEY_ANTIALIASING, RenderingHints.VALUE_ANTIALIAS_ON);
    canvas.scale(format.height(), format.height());
    disc(canvas, new Color(0xFFF3C4), 0.78 * width, 0.24, 0.1);

    for (int layer = 1; layer <= 3; layer++) {
      var hills = new Path2D.Double();
      hills.moveTo(0, 1);
      for (int i = 0; i <= 100; i++) {
        double phase = 4 * (width * i / 100 + 0.05 * layer * seconds) + 2 * layer;
        double rise = 0.05 * Math.sin(phase) + 0.02 * Math.sin(2.7 * phase);
        hills.lineTo(width * i / 100, 0.45 + 0.12 * layer - rise);
      }
      hills.lineTo(width, 1);
      canvas.setColor(Color.getHSBColor(0.5f - 0.06f * layer, 0.2f * layer, 0.8f - 0.13f * layer));
      canvas.fill(hills);
    }

    for (int ball = 0; ball < BALLS; ball++) {
      double x = width * (ball + 1) / (BALLS + 1);
      double y = 0.9 - 0.55 * Math.abs(Math.sin(2 * seconds + 0.4 * ball));
      disc(canvas, Color.getHSBColor((float) ball / BALLS, 0.8f, 0.95f), x, y, 0.055);
      disc(canvas, Color.WHITE, x + 0.02, y - 0.022, 0.011);
    }
  }

  private static void disc(Graphics2D canvas, Color colour, double x, double y, double radius) {
    canvas.setColor(colour);
    canvas.fill(new Ellipse2D.Double(x - radius, y - radius, 2 * radius, 2 * radius));
  }
}
