package io.kernelbind.tuner;

import java.util.HashSet;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** The parameters that are varied, and the values of each. */
record Space(List<String> names, List<List<String>> values) {
  static final Space EMPTY = new Space(List.of(), List.of());
  private static final int MOST_CHOICES = 1_000_000;

  Space with(String name, List<String> more) {
    if (names.contains(name)) {
      throw new IllegalArgumentException("Tuner: " + name + " is varied twice");
    }
    if (more.isEmpty() || new HashSet<>(more).size() < more.size()) {
      throw new IllegalArgumentException(
          "Tuner: " + name + " needs values that differ, and has " + more);
    }
    if (size() * more.size() > MOST_CHOICES) {
      throw new IllegalArgumentException(
          "Tuner: with %s there are %,d choices, and the most is %,d"
              .formatted(name, size() * more.size(), MOST_CHOICES));
    }
    return new Space(
        Stream.concat(names.stream(), Stream.of(name)).toList(),
        Stream.concat(values.stream(), Stream.of(more)).toList());
  }

  /** Every combination, as the place of each parameter's value, beginning with the first values. */
  Stream<int[]> combinations() {
    return LongStream.range(0, size()).mapToObj(this::places);
  }

  private int[] places(long number) {
    int[] places = new int[names.size()];
    long rest = number;
    for (int i = places.length - 1; i >= 0; i--) {
      places[i] = (int) (rest % values.get(i).size());
      rest /= values.get(i).size();
    }
    return places;
  }

  private long size() {
    return values.stream().mapToLong(List::size).reduce(1, (a, b) -> a * b);
  }
}
