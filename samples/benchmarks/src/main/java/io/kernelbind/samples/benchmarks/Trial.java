package io.kernelbind.samples.benchmarks;

/**
 * A task that is set up, in a worker.
 *
 * @param operations how many calls or frames one run of {@code work} has
 * @param prepare runs before each run of {@code work}, and is not timed
 * @param finish throws {@link WrongResult} unless the results are right, and releases everything
 */
record Trial(int operations, Runnable prepare, Runnable work, Runnable finish) {
  Trial(int operations, Runnable work, Runnable finish) {
    this(operations, () -> {}, work, finish);
  }
}
