package io.kernelbind.algorithms;

import static io.kernelbind.algorithms.Overloads.call;

import io.kernelbind.DeviceArray;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** What is offered for rows beside plain Java. One row is checked as a whole array too. */
record RowProperties(Trial trial, int rows, int length) {
  void checkAll() {
    if (length > 0) {
      ByRow byRow = trial.algorithms().byRow(length);
      checkSums(byRow);
      checkExtremes(byRow);
    }
    Object target = rows == 1 ? trial.algorithms() : trial.algorithms().byRow(length);
    checkScans(target);
    checkOrders(target);
  }

  private void checkSums(ByRow byRow) {
    List<Number> values = trial.summands(rows * length);
    Object x = trial.anywhere(values);
    Element element = trial.element();
    same(
        "sum",
        call(byRow, x instanceof DeviceArray && !element.isFloating() ? "sumLong" : "sum", x),
        each(values, row -> List.of(sums(row, element.sum()).get(length))));
  }

  private void checkScans(Object target) {
    List<Number> values = trial.summands(rows * length);
    Object inclusive = trial.anywhere(values);
    call(target, "inclusiveScan", inclusive);
    same(
        "inclusiveScan",
        inclusive,
        each(values, row -> sums(row, trial.element()).subList(1, length + 1)));
    Object exclusive = trial.anywhere(values);
    call(target, "exclusiveScan", exclusive);
    same(
        "exclusiveScan",
        exclusive,
        each(values, row -> sums(row, trial.element()).subList(0, length)));
  }

  private void checkExtremes(ByRow byRow) {
    List<Number> values = trial.values(rows * length);
    Object x = trial.anywhere(values);
    for (String name : List.of("Min", "Max")) {
      List<Number> first = each(values, row -> order(row, name.equals("Max")).subList(0, 1));
      same("arg" + name, call(byRow, "arg" + name, x), first);
      same(name, call(byRow, "m" + name.substring(1), x), at(values, first, 1));
    }
  }

  private void checkOrders(Object target) {
    List<Number> values = trial.values(rows * length);
    List<Number> rising = each(values, row -> order(row, false));
    List<Number> sorted = at(values, rising, length);
    Object x = trial.anywhere(values);
    same("argSort", call(target, "argSort", x), rising);

    var random = trial.random();
    List<Number> falling = each(values, row -> order(row, true));
    for (int most : new int[] {Math.min(length / 4, 64), length}) {
      int k = random.nextInt(most + 1);
      List<Number> top = each(falling, row -> row.subList(0, k));
      same("argTopK", call(target, "argTopK", x, k), top);
      same("topK", call(target, "topK", x, k), at(values, top, k));
    }

    for (int count : length == 0 ? new int[0] : new int[] {1, 4, 11}) {
      double[] shares = random.doubles(count).map(q -> q < 0.1 ? 0 : q > 0.9 ? 1 : q).toArray();
      List<Integer> ranks =
          DoubleStream.of(shares)
              .mapToObj(q -> Math.max(0, (int) Math.ceil(q * length) - 1))
              .toList();
      same(
          "quantiles",
          call(target, "quantiles", x, shares),
          each(sorted, row -> ranks.stream().map(row::get).toList()));
    }

    call(target, "sort", x);
    same("sort", x, sorted);
    Element other = trial.element().isFloating() ? Element.LONG : Element.SHORT;
    List<Number> others = Inputs.of(other, rows * length, Inputs.Pattern.RANDOM, random);
    Object keys = trial.anywhere(values);
    Object moved = trial.anywhere(other, others);
    call(target, "sort", keys, moved);
    same("sorted keys", keys, sorted);
    same("sorted values", moved, at(others, rising, length));
  }

  private List<Number> sums(List<Number> row, Element type) {
    List<Number> sums = new ArrayList<>(List.of(Inputs.whole(type, 0)));
    long sum = 0;
    for (Number value : row) {
      sum += Inputs.exact(trial.element(), value);
      sums.add(Inputs.whole(type, sum));
    }
    return sums;
  }

  private List<Integer> order(List<Number> row, boolean falling) {
    Comparator<Number> order = Inputs.order(trial.element());
    return IntStream.range(0, length)
        .boxed()
        .sorted(Comparator.comparing(row::get, falling ? order.reversed() : order))
        .toList();
  }

  private List<Number> each(
      List<Number> values, Function<List<Number>, List<? extends Number>> ofRow) {
    List<Number> all = new ArrayList<>();
    for (int row = 0; row < rows; row++) {
      all.addAll(ofRow.apply(values.subList(row * length, (row + 1) * length)));
    }
    return all;
  }

  private List<Number> at(List<Number> values, List<Number> indices, int inEachRow) {
    return IntStream.range(0, indices.size())
        .mapToObj(i -> values.get(i / inEachRow * length + indices.get(i).intValue()))
        .toList();
  }

  private void same(String what, Object array, List<Number> expected) {
    Trial.same(what + " of " + rows + " rows of " + length, array, expected);
  }
}
