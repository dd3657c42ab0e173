package io.kernelbind.samples.benchmarks;

import io.kernelbind.samples.benchmarks.Workload.Comparison;
import java.math.BigDecimal;
import java.math.MathContext;

/** A comparison that was measured. */
record Row(Workload workload, Comparison comparison, Result ours, Result other) {
  boolean isScaling() {
    return workload.jvms() == Workload.Jvms.SCALING;
  }

  /** The other's time over ours, or 0 if either is missing. */
  double ratio() {
    return ours.micros() == 0 ? 0 : other.micros() / ours.micros();
  }

  /** Whether Kernelbind itself failed. A peer may. */
  boolean failed() {
    return ours.failure() != null
        || (other.failure() != null && comparison.other().contender().isOurs());
  }

  /** Three significant digits. */
  static String figure(double value) {
    BigDecimal rounded = BigDecimal.valueOf(value).round(new MathContext(3));
    return rounded.setScale(3 - rounded.precision() + rounded.scale()).toPlainString();
  }
}
