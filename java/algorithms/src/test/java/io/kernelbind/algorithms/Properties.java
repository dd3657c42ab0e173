package io.kernelbind.algorithms;

import static io.kernelbind.algorithms.Overloads.call;
import static io.kernelbind.algorithms.Trial.same;
import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigInteger;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** Each algorithm for a whole array beside plain Java, on one seeded input. */
record Properties(Trial trial, int length) {
  void checkAll() {
    checkSum();
    checkExtremes();
    checkFilter();
    checkHistogram();
    new RowProperties(trial, 1, length).checkAll();
  }

  private void checkSum() {
    List<Number> values = trial.summands(length);
    Number sum = (Number) call(trial.algorithms(), "sum", trial.anywhere(values));
    assertThat(sum.longValue())
        .as("sum of %s", length)
        .isEqualTo(values.stream().mapToLong(it -> Inputs.exact(trial.element(), it)).sum());
  }

  private void checkExtremes() {
    Element element = trial.element();
    List<Number> values = trial.values(length);
    Object x = trial.anywhere(values);
    for (String name : length == 0 ? List.<String>of() : List.of("Min", "Max")) {
      var order = Inputs.order(element);
      Number best = Collections.min(values, name.equals("Min") ? order : order.reversed());
      Number found = (Number) call(trial.algorithms(), "m" + name.substring(1), x);
      if (element.isFloating()) {
        assertThat(found).as(name).isEqualTo(best);
      } else {
        long value = x instanceof int[] ? Inputs.exact(element, found) : found.longValue();
        assertThat(value).as(name).isEqualTo(Inputs.exact(element, best));
      }
      assertThat(call(trial.algorithms(), "arg" + name, x)).isEqualTo((long) values.indexOf(best));
    }
  }

  private void checkFilter() {
    List<Number> values = trial.values(length);
    var order = Inputs.order(trial.element());
    Number zero = Inputs.whole(trial.element(), 0);
    List<Number> kept =
        IntStream.range(0, length)
            .filter(
                i ->
                    i % 7 == 0
                        || (order.compare(values.get(i), zero) > 0
                            && !Double.isNaN(values.get(i).doubleValue())))
            .mapToObj(values::get)
            .toList();
    Object x = trial.anywhere(values);
    same("filter", call(trial.algorithms(), "filter", x, "v -> v > 0 || index % 7 == 0"), kept);
  }

  private void checkHistogram() {
    Element element = trial.element() == Element.BYTE ? Element.UBYTE : trial.element();
    Random random = trial.random();
    List<Number> values = trial.values(length);
    // Floats are cut at multiples of a power of two from zero, which no rounding moves.
    int bins = element.isFloating() ? 1 << random.nextInt(14) : 1 + random.nextInt(6000);
    long from = element.isFloating() ? 0 : -1 - (random.nextLong() >>> (65 - 8 * element.bytes));
    long to = element.isFloating() ? 128 : 1 + (random.nextLong() >>> (66 - 8 * element.bytes));
    long[] expected = new long[bins];
    for (Number value : values) {
      long whole = Inputs.exact(element, value);
      if (element.isFloating() && value.doubleValue() >= from && value.doubleValue() < to) {
        expected[(int) (value.doubleValue() * bins / to)]++;
      } else if (!element.isFloating() && whole >= (element.isSigned() ? from : 0) && whole < to) {
        BigInteger start = BigInteger.valueOf(from);
        BigInteger scaled =
            BigInteger.valueOf(whole).subtract(start).multiply(BigInteger.valueOf(bins));
        expected[scaled.divide(BigInteger.valueOf(to).subtract(start)).intValueExact()]++;
      }
    }
    same(
        "histogram",
        call(trial.algorithms(), "histogram", trial.anywhere(values), bins, from, to),
        Inputs.list(expected));
  }
}
