package io.kernelbind.tests.random;

import io.kernelbind.IntBiConsumer;
import io.kernelbind.IntTriConsumer;
import io.kernelbind.Parallel;
import io.kernelbind.tests.random.Specimens.Run;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.function.IntToDoubleFunction;
import java.util.function.IntToLongFunction;

/**
 * The ways in which {@link Parallel} runs a lambda. Each calls {@code value(i, j, ...)}, where i is
 * a step of the last dimension, and j a place within that step.
 */
enum Loop {
  LINE("(IntConsumer) x -> value(x, 0, %s)"),
  PLANE("(IntBiConsumer) (x, y) -> value(y, x, %s)", 3),
  SPACE("(IntTriConsumer) (x, y, z) -> value(z, x + 2 * y, %s)", 4),
  /** Its sums are exact, and so the same in any order. */
  SUM("(IntToDoubleFunction) x -> (int) value(x, 0, %s) / 4.0"),
  SUM_LONG("(IntToLongFunction) x -> value(x, 0, %s)"),
  REDUCE_BOXES("(IntFunction<Integer>) x -> Long.hashCode(value(x, 0, %s))"),
  REDUCE_RECORDS("(IntFunction<Run>) x -> Run.of(value(x, 0, %s))");

  /** The source of the lambda, with a gap for the other arguments. */
  final String lambda;

  /** The items in one step. */
  final int width;

  Loop(String lambda) {
    this(lambda, 1);
  }

  Loop(String lambda, int width) {
    this.lambda = lambda;
    this.width = width;
  }

  /** What a failure's message says of the item with this number. A reduction names none. */
  List<String> names(int number) {
    int step = number / width;
    int place = number % width;
    return List.of(
        switch (this) {
          case LINE -> "item %d of".formatted(step);
          case PLANE -> "item (%d, %d) of".formatted(place, step);
          case SPACE -> "item (%d, %d, %d) of".formatted(place % 2, place / 2, step);
          default -> ", in Random";
        });
  }

  @SuppressWarnings("unchecked") // It is the lambda above.
  Object onDevice(Parallel parallel, Object body, int steps) {
    switch (this) {
      case LINE -> parallel.forEach(steps, (IntConsumer) body);
      case PLANE -> parallel.forEach(width, steps, (IntBiConsumer) body);
      case SPACE -> parallel.forEach(2, 2, steps, (IntTriConsumer) body);
      default -> {}
    }
    return switch (this) {
      case SUM -> parallel.sum(steps, (IntToDoubleFunction) body);
      case SUM_LONG -> parallel.sumLong(steps, (IntToLongFunction) body);
      case REDUCE_BOXES -> parallel.reduce(steps, 0, (IntFunction<Integer>) body, Integer::sum);
      case REDUCE_RECORDS -> parallel.reduce(steps, Run.NONE, (IntFunction<Run>) body, Run::then);
      default -> 0;
    };
  }

  /** Runs the items one by one, with no help from Kernelbind, and notes those that fail. */
  Object onJvm(Object body, int steps, Map<Integer, Throwable> failures) {
    Object result =
        switch (this) {
          case SUM -> 0.0;
          case SUM_LONG -> 0L;
          case REDUCE_RECORDS -> Run.NONE;
          default -> 0;
        };
    for (int number = 0; number < steps * width; number++) {
      try {
        result = after(result, body, number / width, number % width);
      } catch (RuntimeException | Error e) {
        failures.put(number, e);
      }
    }
    return result;
  }

  private Object after(Object result, Object body, int step, int place) {
    switch (this) {
      case LINE -> ((IntConsumer) body).accept(step);
      case PLANE -> ((IntBiConsumer) body).accept(place, step);
      case SPACE -> ((IntTriConsumer) body).accept(place % 2, place / 2, step);
      default -> {}
    }
    return switch (this) {
      case SUM -> (Double) result + ((IntToDoubleFunction) body).applyAsDouble(step);
      case SUM_LONG -> (Long) result + ((IntToLongFunction) body).applyAsLong(step);
      case REDUCE_BOXES -> (Integer) result + (Integer) ((IntFunction<?>) body).apply(step);
      case REDUCE_RECORDS -> ((Run) result).then((Run) ((IntFunction<?>) body).apply(step));
      default -> result;
    };
  }
}
