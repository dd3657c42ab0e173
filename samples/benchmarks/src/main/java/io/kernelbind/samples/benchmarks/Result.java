package io.kernelbind.samples.benchmarks;

import org.jspecify.annotations.Nullable;

/**
 * How an entry did. A figure that is not known is 0.
 *
 * @param micros the median time of one operation
 * @param tail as in {@link Trial}
 * @param driverBytes the peak of the library's own account
 * @param processBytes how far the peak of resident memory lay above that at the worker's start
 * @param failure what happened instead, in a word or three
 */
record Result(
    double micros, double tail, long driverBytes, long processBytes, @Nullable String failure) {
  static final Result NOT_RUN = new Result(0, 0, 0, 0, null);

  static Result failed(String failure) {
    return new Result(0, 0, 0, 0, failure);
  }

  static Result parse(String line) {
    String[] words = line.split(" ", -1);
    return new Result(
        Double.parseDouble(words[0]),
        Double.parseDouble(words[1]),
        Long.parseLong(words[2]),
        Long.parseLong(words[3]),
        null);
  }

  String line() {
    return micros + " " + tail + " " + driverBytes + " " + processBytes;
  }
}
