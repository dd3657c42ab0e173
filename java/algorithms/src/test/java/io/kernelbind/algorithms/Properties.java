package io.kernelbind.algorithms;

import static org.assertj.core.api.Assertions.assertThat;

import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.Scope;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** Each algorithm beside plain Java, on one seeded input. */
record Properties(
    Algorithms algorithms,
    Device device,
    Element element,
    int length,
    Inputs.Pattern pattern,
    Random random) {
  void checkAll() {
    try (Scope scope = device.scope()) {
      checkSums(scope);
      checkExtremes(scope);
      checkSorts(scope);
      checkSelections(scope);
      checkHistogram(scope);
    } catch (AssertionError e) {
      throw new AssertionError(length + " " + pattern + " " + element + ": " + e.getMessage(), e);
    }
  }

  private Object input() {
    return Inputs.of(element, length, pattern, random);
  }

  private Object anywhere(Scope scope, Object x) {
    return random.nextBoolean() ? x : scope.upload(x);
  }

  private void checkSums(Scope scope) {
    Object x = element.isFloating() ? Inputs.small(element, length, random) : input();
    List<Number> sums = new ArrayList<>(List.of(Inputs.number(element, 0)));
    long sum = 0;
    for (Number value : Inputs.list(x)) {
      sum += value.longValue();
      sums.add(
          element == Element.INT
              ? (Number) (int) sum
              : element == Element.LONG ? (Number) sum : Inputs.number(element, (double) sum));
    }
    assertThat(algorithms.sum(scope.upload(x)).longValue()).as("sum").isEqualTo(sum);
    DeviceArray<?> exclusive = scope.upload(x);
    algorithms.exclusiveScan(exclusive);
    same("exclusiveScan", exclusive, sums.subList(0, length));
    algorithms.inclusiveScan(x);
    same("inclusiveScan", x, sums.subList(1, length + 1));
  }

  private void checkExtremes(Scope scope) {
    if (length > 0) {
      Object x = input();
      List<Number> values = Inputs.list(x);
      Number least = Collections.min(values, Inputs.order());
      Number greatest = Collections.max(values, Inputs.order());
      DeviceArray<?> on = scope.upload(x);
      assertThat(List.of(algorithms.min(on), algorithms.max(on))).containsExactly(least, greatest);
      assertThat(algorithms.argMin(x)).as("argMin").isEqualTo(values.indexOf(least));
      assertThat(algorithms.argMax(on)).as("argMax").isEqualTo(values.indexOf(greatest));
    }
  }

  private void checkSorts(Scope scope) {
    List<Number> values = Inputs.list(input());
    List<Integer> order =
        IntStream.range(0, length)
            .boxed()
            .sorted(Comparator.comparing(values::get, Inputs.order()))
            .toList();
    List<Number> sorted = order.stream().map(values::get).toList();
    Object alone = anywhere(scope, Inputs.array(element, values));
    algorithms.sort(alone);
    same("sort", alone, sorted);

    Element other = element.isFloating() ? Element.LONG : Element.FLOAT;
    Object keys = anywhere(scope, Inputs.array(element, values));
    Object places =
        anywhere(
            scope,
            Inputs.array(
                other, IntStream.range(0, length).mapToObj(i -> Inputs.number(other, i)).toList()));
    algorithms.sort(keys, places);
    same("sorted keys", keys, sorted);
    same("sorted values", places, order.stream().map(i -> Inputs.number(other, i)).toList());
  }

  private void checkSelections(Scope scope) {
    Object x = input();
    List<Number> values = Inputs.list(x);
    List<Number> kept =
        IntStream.range(0, length)
            .filter(i -> values.get(i).doubleValue() > 0 || i % 7 == 0)
            .mapToObj(values::get)
            .toList();
    same("filter", algorithms.filter(x, "v -> v > 0 || index % 7 == 0"), kept);
    int k =
        Math.min(length, random.nextBoolean() ? random.nextInt(20) : random.nextInt(length + 1));
    try (DeviceArray<?> top = algorithms.topK(scope.upload(x), k)) {
      same("topK", top, values.stream().sorted(Inputs.order().reversed()).limit(k).toList());
    }
  }

  private void checkHistogram(Scope scope) {
    Object x = input();
    // Floats are cut at multiples of a power of two from zero, which no rounding moves.
    int bins = element.isFloating() ? 1 << random.nextInt(14) : 1 + random.nextInt(6000);
    long from = element.isFloating() ? 0 : -1 - (random.nextLong() >>> (65 - 8 * element.bytes));
    long to = element.isFloating() ? 128 : 1 + (random.nextLong() >>> (66 - 8 * element.bytes));
    long[] expected = new long[bins];
    for (Number value : Inputs.list(x)) {
      if (element.isFloating() && value.doubleValue() >= from && value.doubleValue() < to) {
        expected[(int) (value.doubleValue() * bins / to)]++;
      } else if (!element.isFloating() && value.longValue() >= from && value.longValue() < to) {
        BigInteger start = BigInteger.valueOf(from);
        BigInteger scaled =
            BigInteger.valueOf(value.longValue())
                .subtract(start)
                .multiply(BigInteger.valueOf(bins));
        expected[scaled.divide(BigInteger.valueOf(to).subtract(start)).intValueExact()]++;
      }
    }
    same(
        "histogram",
        algorithms.histogram(anywhere(scope, x), bins, from, to),
        Inputs.list(expected));
  }

  private static void same(String what, Object array, List<Number> expected) {
    List<Number> actual = Inputs.list(array);
    int at = Arrays.mismatch(actual.toArray(), expected.toArray());
    assertThat(actual.size()).as("the length of %s", what).isEqualTo(expected.size());
    if (at >= 0) {
      assertThat(actual.get(at)).as("%s at %s", what, at).isEqualTo(expected.get(at));
    }
  }
}
