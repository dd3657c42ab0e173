package io.kernelbind.samples.benchmarks;

import java.util.function.DoubleSupplier;

/**
 * A task that is set up, in a worker.
 *
 * @param operations how many calls or frames one run of {@code work} has
 * @param prepare runs before each run of {@code work}, and is not timed
 * @param finish throws {@link WrongResult} unless the results are right, and releases everything
 * @param tail the 99th percentile of an operation's time over the median, or 0 if that is not known
 */
record Trial(
    int operations, Runnable prepare, Runnable work, Runnable finish, DoubleSupplier tail) {
  Trial(int operations, Runnable prepare, Runnable work, Runnable finish) {
    this(operations, prepare, work, finish, () -> 0);
  }

  Trial(int operations, Runnable work, Runnable finish) {
    this(operations, () -> {}, work, finish);
  }
}
