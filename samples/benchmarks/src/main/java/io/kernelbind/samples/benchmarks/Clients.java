package io.kernelbind.samples.benchmarks;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Threads that each make small calls without a pause. The time is wall time per call. */
final class Clients {
  /** The floats in each array. */
  static final int LENGTH = 1024;

  private static final int CALLS_IN_A_ROUND = 16_384;

  private Clients() {}

  /** Each of {@code calls} gets a thread. The tail is that of the last round. */
  static Trial trial(List<Runnable> calls, boolean virtual, Runnable finish) {
    int each = CALLS_IN_A_ROUND / calls.size();
    long[] nanos = new long[each * calls.size()];
    List<Runnable> jobs = new ArrayList<>();
    for (Runnable call : calls) {
      int first = each * jobs.size();
      jobs.add(
          () -> {
            for (int index = first; index < first + each; index++) {
              long start = System.nanoTime();
              call.run();
              nanos[index] = System.nanoTime() - start;
            }
          });
    }
    var crew = virtual ? new Crew(jobs, virtualThreads()) : new Crew(jobs);
    return new Trial(
        nanos.length,
        () -> {},
        crew::round,
        () -> {
          crew.close();
          finish.run();
        },
        () -> tail(nanos));
  }

  private static double tail(long[] nanos) {
    Arrays.sort(nanos);
    return (double) nanos[nanos.length * 99 / 100] / nanos[nanos.length / 2];
  }

  private static ExecutorService virtualThreads() {
    try {
      return (ExecutorService)
          Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("virtual threads need JDK 21", e);
    }
  }
}
