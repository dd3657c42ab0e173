package io.kernelbind.samples.benchmarks;

import java.io.PrintWriter;
import java.util.List;
import java.util.function.DoubleFunction;
import java.util.function.ToDoubleFunction;

/** Prints Markdown a row at a time, so that a run that is cut short still has its results. */
final class Tables {
  private static final List<String> SPEED =
      List.of("Workload", "Kernelbind", "Time", "Against", "Time", "Ratio");
  private static final List<String> SCALING =
      List.of("Workload", "Figure", "At 1x", "At 10x", "Ratio");
  private static final String NOTHING = "-";

  private final PrintWriter out;
  private List<String> heading = List.of();

  Tables(PrintWriter out) {
    this.out = out;
  }

  void print(Row row) {
    if (row.isScaling()) {
      scaling(row, "Time", Result::micros, Tables::time);
      scaling(row, "Peak driver memory", Result::driverBytes, Tables::bytes);
      scaling(row, "Peak process growth", Result::processBytes, Tables::bytes);
      return;
    }
    print(
        SPEED,
        row.workload().name(),
        row.comparison().ours().title(),
        cell(row.ours(), Result::micros, Tables::time) + tail(row.ours()),
        row.comparison().other().title(),
        cell(row.other(), Result::micros, Tables::time) + tail(row.other()),
        ratio(row.ratio()));
  }

  private void scaling(
      Row row, String figure, ToDoubleFunction<Result> part, DoubleFunction<String> unit) {
    double small = part.applyAsDouble(row.ours());
    double ratio = small == 0 ? 0 : part.applyAsDouble(row.other()) / small;
    print(
        SCALING,
        row.workload().name(),
        figure,
        cell(row.ours(), part, unit),
        cell(row.other(), part, unit),
        ratio(ratio));
  }

  private void print(List<String> columns, String... cells) {
    if (!heading.equals(columns)) {
      heading = columns;
      out.println();
      out.println("| " + String.join(" | ", columns) + " |");
      out.println("|---".repeat(columns.size()) + "|");
    }
    out.println("| " + String.join(" | ", cells) + " |");
  }

  private static String cell(
      Result result, ToDoubleFunction<Result> part, DoubleFunction<String> unit) {
    String failure = result.failure();
    double value = part.applyAsDouble(result);
    return failure != null ? failure : value == 0 ? NOTHING : unit.apply(value);
  }

  private static String tail(Result result) {
    return result.tail() == 0 ? "" : ", p99 " + ratio(result.tail()) + " the median";
  }

  private static String ratio(double ratio) {
    return ratio == 0 ? NOTHING : Row.figure(ratio) + "x";
  }

  private static String time(double micros) {
    return micros < 1000 ? Row.figure(micros) + " us" : Row.figure(micros / 1000) + " ms";
  }

  private static String bytes(double bytes) {
    return Row.figure(bytes / (1 << 20)) + " MiB";
  }
}
