package io.kernelbind.algorithms;

import static io.kernelbind.algorithms.Overloads.call;
import static io.kernelbind.algorithms.Trial.same;

import io.kernelbind.DeviceArray;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Sums and extremes by key beside exact arithmetic, for even and for skewed keys. */
record KeyProperties(Trial trial, int length, int count) {
  void checkAll() {
    Element element = trial.element();
    double skew = trial.random().nextBoolean() ? 1 : 20;
    List<Integer> keys =
        trial.random().doubles(length).mapToObj(u -> (int) (Math.pow(u, skew) * count)).toList();
    List<Number> values = trial.values(length);
    if (element.isFloating() && trial.pattern() == Inputs.Pattern.EXTREME) {
      // Beside a 1, the least float would be cut off.
      values.replaceAll(
          it ->
              Math.abs(it.doubleValue()) == 1 ? Inputs.number(element, 3.0 * Float.MIN_VALUE) : it);
    }
    List<List<Number>> groups = Stream.<List<Number>>generate(ArrayList::new).limit(count).toList();
    IntStream.range(0, length).forEach(i -> groups.get(keys.get(i)).add(values.get(i)));
    Object by = trial.anywhere(Element.INT, keys);
    Object x = trial.anywhere(values);
    String sum = x instanceof DeviceArray && !element.isFloating() ? "sumLongByKey" : "sumByKey";
    check(sum, by, x, groups, this::sum);
    check("minByKey", by, x, groups, it -> it.stream().min(Inputs.order(element)).orElse(limit(1)));
    check(
        "maxByKey", by, x, groups, it -> it.stream().max(Inputs.order(element)).orElse(limit(-1)));
  }

  private void check(
      String method,
      Object keys,
      Object x,
      List<List<Number>> groups,
      Function<List<Number>, Number> model) {
    same(
        method + " of " + length,
        call(trial.algorithms(), method, keys, x, count),
        groups.stream().map(model).toList());
  }

  private Number sum(List<Number> values) {
    Element element = trial.element();
    if (!element.isFloating()) {
      return values.stream().mapToLong(it -> Inputs.exact(element, it)).sum();
    }
    BigDecimal exact = BigDecimal.ZERO;
    double notFinite = 0;
    for (Number value : values) {
      if (Double.isFinite(value.doubleValue())) {
        exact = exact.add(new BigDecimal(value.doubleValue()));
      } else {
        notFinite += value.doubleValue();
      }
    }
    if (notFinite != 0) {
      return Inputs.number(element, notFinite);
    }
    String digits = exact.toString();
    return element == Element.FLOAT
        ? (Number) Float.valueOf(digits)
        : (Number) Double.valueOf(digits);
  }

  /** What a key with no values has. */
  private Number limit(int sign) {
    Element element = trial.element();
    long least = element.isSigned() ? 1L << (8 * element.bytes - 1) : 0;
    return element.isFloating()
        ? Inputs.number(element, sign * Double.POSITIVE_INFINITY)
        : Inputs.whole(element, sign < 0 ? least : least - 1);
  }
}
