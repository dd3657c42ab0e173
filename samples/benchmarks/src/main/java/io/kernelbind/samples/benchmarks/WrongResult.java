package io.kernelbind.samples.benchmarks;

/** A contender computed something else than it was asked to. */
final class WrongResult extends RuntimeException {
  WrongResult(String what, double found, double expected) {
    super(what + " is " + found + ", not " + expected);
  }
}
