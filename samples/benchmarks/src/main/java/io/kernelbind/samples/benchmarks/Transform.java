package io.kernelbind.samples.benchmarks;

import java.util.Arrays;
import java.util.List;

/** A batch of {@code count} Fourier transforms of complex floats. */
record Transform(String name, int count, int... sizes) {
  /** A task's number is an index here. */
  static final List<Transform> ALL =
      List.of(
          new Transform("2^20", 1, 1 << 20),
          new Transform("1024x1024", 1, 1024, 1024),
          new Transform("1080x1920", 1, 1080, 1920),
          new Transform("prime", 1, 1_000_003),
          new Transform("batch", 4096, 1024),
          new Transform("2^24", 1, 1 << 24),
          new Transform("4096x4096", 1, 4096, 4096),
          new Transform("256x256x256", 1, 256, 256, 256));

  /** Of one transform. */
  int elements() {
    return Arrays.stream(sizes).reduce(1, (a, b) -> a * b);
  }

  int floats() {
    return 2 * count * elements();
  }
}
