package io.kernelbind.tests.random;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What a run has compared, and where it found a difference. */
final class Tally {
  int programs;
  int calls;
  final Map<String, Integer> exceptions = new TreeMap<>();
  final List<String> differences = new ArrayList<>();

  @Override
  public String toString() {
    return "%d programs, %d calls, %d differences, equal exceptions: %s"
        .formatted(programs, calls, differences.size(), exceptions);
  }
}
