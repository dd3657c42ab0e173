package io.kernelbind.samples.benchmarks;

import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.Scope;
import io.kernelbind.algorithms.Algorithms;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** The tasks for the parallel algorithms, on floats from 0 to 1. A filter keeps half of them. */
final class AlgorithmTrials {
  private static final String HALF = "x -> x < 0.5f";
  private static final int KEYS = 1000;
  private static final int ROWS = 1024;

  private final Scope scope;
  private final Algorithms algorithms;
  private final float[] input;
  private final float[] java;
  private final DeviceArray<float[]> source;
  private final DeviceArray<float[]> x;
  private DeviceArray<float[]> latest;
  private double answer;

  AlgorithmTrials(Device device, int length) {
    scope = device.scope();
    algorithms = Algorithms.on(device);
    source = scope.allocate(float[].class, length);
    algorithms.fillUniform(source, 1);
    input = source.read();
    java = length > 1 << 24 ? input : input.clone(); // Only the shorter tasks write it.
    x = scope.upload(input);
    latest = scope.allocate(float[].class, 1);
  }

  Trial open(Task task) {
    Runnable keep = () -> {};
    Runnable renew = () -> source.copyTo(x);
    Runnable renewJava = () -> System.arraycopy(input, 0, java, 0, input.length);
    return switch (task) {
      case SUM ->
          trial(
              keep,
              () -> answer = algorithms.sum(x).doubleValue(),
              () -> check(answer, values().sum()));
      case MIN ->
          trial(
              keep,
              () -> answer = algorithms.min(x).doubleValue(),
              () -> check(answer, values().min().orElseThrow()));
      case SCAN -> trial(renew, () -> algorithms.inclusiveScan(x), () -> checkScan(x.read()));
      case HISTOGRAM ->
          trial(
              keep,
              () -> answer = (double) algorithms.histogram(x, 256, 0, 1)[0],
              () -> checkCount(1 / 256.0));
      case FILTER -> trial(keep, this::filter, () -> checkCount(0.5));
      case SORT -> trial(renew, () -> algorithms.sort(x), () -> checkSorted(x.read()));
      case SORT_PAIRS -> {
        DeviceArray<float[]> values = scope.upload(input);
        yield trial(
            () -> List.of(x, values).forEach(source::copyTo),
            () -> algorithms.sort(x, values),
            () -> checkSorted(values.read()));
      }
      case BY_KEY -> byKey();
      case MEDIAN ->
          trial(keep, () -> answer = first(algorithms.quantiles(x, 0.5)), this::checkMedian);
      case ROW_SUMS -> {
        int row = input.length / ROWS;
        yield trial(
            keep,
            () -> keepLatest(algorithms.byRow(row).sum(x)),
            () -> check(first(latest), values().limit(row).sum()));
      }
      case ARRAY_SCAN ->
          trial(renewJava, () -> algorithms.inclusiveScan(java), () -> checkScan(java));
      case ARRAY_FILTER ->
          trial(keep, () -> answer = algorithms.filter(input, HALF).length, () -> checkCount(0.5));
      case ARRAY_SORT -> trial(renewJava, () -> algorithms.sort(java), () -> checkSorted(java));
      case JDK_SCAN -> trial(renewJava, this::scanInJava, () -> checkScan(java));
      case JDK_FILTER -> trial(keep, () -> answer = filterInJava().length, () -> checkCount(0.5));
      default -> trial(renewJava, () -> Arrays.parallelSort(java), () -> checkSorted(java));
    };
  }

  private Trial byKey() {
    int[] keys = new SplittableRandom(2).ints(input.length, 0, KEYS).toArray();
    DeviceArray<int[]> resident = scope.upload(keys);
    return trial(
        () -> {},
        () -> keepLatest(algorithms.sumByKey(resident, x, KEYS)),
        () ->
            check(
                first(latest),
                IntStream.range(0, keys.length)
                    .mapToDouble(i -> keys[i] == 0 ? input[i] : 0)
                    .sum()));
  }

  private void keepLatest(DeviceArray<float[]> result) {
    latest.dispose();
    latest = result;
  }

  private static float first(DeviceArray<float[]> result) {
    try (result) {
      return result.read()[0];
    }
  }

  private void checkMedian() {
    long below = values().filter(value -> value < answer).count();
    long upTo = values().filter(value -> value <= answer).count();
    if (below >= input.length / 2 || upTo < input.length / 2) {
      throw new WrongResult("the count below the median", (double) below, input.length / 2.0);
    }
  }

  private void filter() {
    try (DeviceArray<float[]> kept = algorithms.filter(x, HALF)) {
      answer = (double) kept.length();
    }
  }

  private void scanInJava() {
    double sum = 0;
    for (int i = 0; i < java.length; i++) {
      sum += java[i];
      java[i] = (float) sum;
    }
  }

  private float[] filterInJava() {
    int count = 0;
    for (float value : input) {
      java[count] = value;
      count += value < 0.5f ? 1 : 0;
    }
    return Arrays.copyOf(java, count);
  }

  private DoubleStream values() {
    return IntStream.range(0, input.length).parallel().mapToDouble(i -> input[i]);
  }

  private void checkScan(float[] sums) {
    check(sums[sums.length - 1], values().sum());
  }

  private void checkCount(double below) {
    long expected = values().filter(value -> value < below).count();
    if (answer != (double) expected) {
      throw new WrongResult("the count", answer, (double) expected);
    }
  }

  private void checkSorted(float[] sorted) {
    for (int i = 1; i < sorted.length; i++) {
      if (sorted[i] < sorted[i - 1]) {
        throw new WrongResult("element " + i, sorted[i], sorted[i - 1]);
      }
    }
    if (checksum(sorted) != checksum(input)) {
      throw new WrongResult("the checksum", checksum(sorted), checksum(input));
    }
  }

  private static int checksum(float[] values) {
    return IntStream.range(0, values.length)
        .map(i -> Float.floatToIntBits(values[i] * values[i]))
        .sum();
  }

  private static void check(double found, double expected) {
    if (!(Math.abs(found - expected) <= 1e-5 * expected)) {
      throw new WrongResult("the result", found, expected);
    }
  }

  private Trial trial(Runnable prepare, Runnable work, Runnable check) {
    return new Trial(
        1,
        prepare,
        work,
        () -> {
          try (scope;
              algorithms) {
            check.run();
          }
        });
  }
}
