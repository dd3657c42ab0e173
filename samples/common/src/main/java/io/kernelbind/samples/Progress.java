package io.kernelbind.samples;

import java.io.PrintWriter;
import java.util.Locale;
import java.util.concurrent.TimeUnit;

/**
 * A progress bar, which a short run never shows. On a terminal it redraws one line and clears it at
 * the end; in a log it adds a line every few seconds. Any thread may advance it.
 */
public final class Progress implements AutoCloseable {
  private static final int WIDTH = 30;

  private final PrintWriter out;
  private final boolean terminal;
  private final String units;
  private final long total;
  private final long interval;
  private final long start = System.nanoTime();
  private long drawnAt = start;
  private long done;
  private int drawnLength;

  Progress(PrintWriter out, boolean terminal, String units, long total) {
    this.out = out;
    this.terminal = terminal;
    this.units = units;
    this.total = total;
    this.interval = TimeUnit.MILLISECONDS.toNanos(terminal ? 100 : 2000);
  }

  /** Counts one unit as done. */
  public synchronized void step() {
    done++;
    long now = System.nanoTime();
    if (now - drawnAt < interval || done == total) {
      return;
    }
    drawnAt = now;
    String line = describe(units, done, total, (now - start) / 1e9);
    if (terminal) {
      redraw(line);
    } else {
      out.println(line);
    }
    out.flush();
  }

  @Override
  public synchronized void close() {
    if (drawnLength > 0) {
      redraw("");
      out.flush();
    }
  }

  static String describe(String units, long done, long total, double seconds) {
    double rate = done / seconds;
    if (done > total) {
      return String.format(Locale.ROOT, "%s: %,d, %,.1f/s", units, done, rate);
    }
    int filled = (int) (WIDTH * done / total);
    return String.format(
        Locale.ROOT,
        "[%s%s] %,d/%,d %s, %,.1f/s, %,.0f s left",
        "#".repeat(filled),
        "-".repeat(WIDTH - filled),
        done,
        total,
        units,
        rate,
        (total - done) / rate);
  }

  private void redraw(String line) {
    out.print(line + " ".repeat(Math.max(0, drawnLength - line.length())) + "\r");
    drawnLength = line.length();
  }
}
