package io.kernelbind.samples;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;

/**
 * Maps values from {@code low} to {@code high} onto the pixels from {@code start} to {@code end}.
 */
public record Axis(double low, double high, int start, int end) {
  /** Returns where a value lies. */
  public double pixel(double value) {
    return start + (value - low) / (high - low) * (end - start);
  }

  /** Returns what lies at a pixel. */
  public double value(double pixel) {
    return low + (pixel - start) / (end - start) * (high - low);
  }

  /** Returns round values that are at least {@code pixelsApart} apart. */
  public List<BigDecimal> ticks(int pixelsApart) {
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
