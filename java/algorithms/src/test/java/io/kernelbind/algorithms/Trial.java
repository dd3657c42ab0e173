package io.kernelbind.algorithms;

import static org.assertj.core.api.Assertions.assertThat;

import io.kernelbind.Device;
import io.kernelbind.Scope;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;

/**
 * What a property is checked with: seeded inputs of one kind, in a scope that takes the results.
 */
record Trial(
    Algorithms algorithms, Scope scope, Element element, Inputs.Pattern pattern, Random random) {
  static void run(
      Algorithms algorithms,
      Device device,
      Element element,
      Inputs.Pattern pattern,
      Random random,
      Consumer<Trial> check) {
    try (Scope scope = device.scope()) {
      boolean unsigned = !element.isSigned() && element != Element.CHAR;
      check.accept(
          new Trial(
              unsigned ? algorithms.unsigned() : algorithms, scope, element, pattern, random));
    } catch (AssertionError e) {
      throw new AssertionError(pattern + " " + element + ": " + e.getMessage(), e);
    }
  }

  List<Number> values(int length) {
    return Inputs.of(element, length, pattern, random);
  }

  /** Values whose sums are exact in any order. */
  List<Number> summands(int length) {
    return element.isFloating()
        ? random.ints(length, -9, 10).mapToObj(i -> Inputs.number(element, i)).toList()
        : values(length);
  }

  /** A new array of the values, in Java or on the device. */
  Object anywhere(List<Number> values) {
    return anywhere(element, values);
  }

  Object anywhere(Element type, List<? extends Number> values) {
    Object array = Inputs.array(type, values);
    return random.nextBoolean() ? array : scope.upload(array);
  }

  static void same(String what, Object array, List<? extends Number> expected) {
    List<Number> actual = Inputs.list(array);
    int at = Arrays.mismatch(actual.toArray(), expected.toArray());
    assertThat(actual.size()).as("the length of %s", what).isEqualTo(expected.size());
    if (at >= 0) {
      assertThat(actual.get(at))
          .as("%s at %s of %s", what, at, actual.size())
          .isEqualTo(expected.get(at));
    }
  }
}
