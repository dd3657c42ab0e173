package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;

import io.kernelbind.testing.Jvm;
import io.kernelbind.testing.Scale;
import io.kernelbind.testing.Witness;
import java.util.Arrays;
import java.util.stream.IntStream;

/** How much memory each step of some work leaves behind, once the work is warm. */
record Growth(Series nativeBytes, Series heapBytes) {
  private static final int WARM_ROUNDS = 3;
  private static final int ROUNDS = 10;

  interface Round {
    void run(int steps) throws Exception;
  }

  /** Readings before the first round and after each. */
  record Series(long[] readings, int stepsInRound) {
    /**
     * From the lowest of the first readings to the lowest of the last, as the JIT's memory comes
     * and goes.
     */
    double overall() {
      long first = Arrays.stream(readings, 0, 3).min().orElseThrow();
      long last = Arrays.stream(readings, ROUNDS - 2, ROUNDS + 1).min().orElseThrow();
      return (last - first) / (double) ((ROUNDS - 2) * stepsInRound);
    }

    /** A leak shows in every round, and the JVM's own allocations in some. */
    double inQuietRound() {
      long[] rises =
          IntStream.range(0, ROUNDS)
              .mapToLong(i -> readings[i + 1] - readings[i])
              .sorted()
              .toArray();
      return rises[ROUNDS / 4] / (double) stepsInRound;
    }

    /** Only a long run has steps enough to drown the JVM's allocations in the overall figure. */
    double perStep() {
      return Scale.isFull() ? Math.max(overall(), inQuietRound()) : inQuietRound();
    }

    @Override
    public String toString() {
      return "%.1f bytes a step, %.1f in a quiet round, %s"
          .formatted(overall(), inQuietRound(), Arrays.toString(readings));
    }
  }

  /** A JVM in which little else allocates, and in which a full collection leaves no garbage. */
  static Jvm quietJvm(Class<?> main, Object... arguments) {
    return Jvm.of(main, arguments)
        .witness("")
        .flags("-XX:+UseSerialGC", "-XX:MarkSweepDeadRatio=0", "-XX:-UseTLAB")
        .property("kernelbind.linger", 3600);
  }

  static Growth over(int steps, Round round) throws Exception {
    int each = steps / ROUNDS;
    long[] nativeBytes = new long[ROUNDS + 1];
    long[] heapBytes = new long[ROUNDS + 1];
    for (int i = 1 - WARM_ROUNDS; i <= ROUNDS; i++) {
      round.run(each);
      System.gc();
      heapBytes[Math.max(i, 0)] =
          Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
      nativeBytes[Math.max(i, 0)] = Witness.nativeBytes();
    }
    return new Growth(new Series(nativeBytes, each), new Series(heapBytes, each));
  }

  void assertBelow(int bytesEachStep) {
    System.out.println("native: " + nativeBytes + "\nheap: " + heapBytes);
    assertThat(nativeBytes.perStep()).as("native bytes a step").isLessThan(bytesEachStep);
    assertThat(heapBytes.perStep()).as("heap bytes a step").isLessThan(bytesEachStep);
  }
}
