package io.kernelbind.samples.benchmarks;

import java.util.List;
import java.util.stream.Stream;

/** Entries that are measured in turns, and which of them to compare. */
record Workload(String name, Jvms jvms, List<Comparison> comparisons) {
  /** Where the entries run. */
  enum Jvms {
    /** In their contenders' JVMs, which last from one workload to the next. */
    KEPT(4),
    /** Each in a new JVM: for what leaks in a peer. */
    NEW(4),
    /** The same, with a small heap. */
    SMALL(1),
    /** Each in a new JVM, whose peak memory is compared too. */
    SCALING(4);

    final int heapGigabytes;

    Jvms(int heapGigabytes) {
      this.heapGigabytes = heapGigabytes;
    }
  }

  /** The ratio is {@code other}'s figure over {@code ours}. */
  record Comparison(Entry ours, Entry other) {}

  Workload(String name, Jvms jvms, Comparison... comparisons) {
    this(name, jvms, List.of(comparisons));
  }

  List<Entry> entries() {
    return comparisons.stream()
        .flatMap(pair -> Stream.of(pair.ours(), pair.other()))
        .distinct()
        .toList();
  }
}
