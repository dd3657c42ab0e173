package io.kernelbind.samples.benchmarks;

import java.util.Locale;

/** The kernels that exist both in Java and in C. Each takes an input, an output and a size. */
@SuppressWarnings("EnumOrdinal") // A task comes with one number.
enum Classic {
  SAXPY(1 << 23, 1 << 26),
  MANDELBROT(512, 4096),
  MATMUL(256, 2048),
  NBODY(1 << 12, 1 << 16),
  BLUR(1024, 8192);

  private final int onCpu;
  private final int onGpu;

  Classic(int onCpu, int onGpu) {
    this.onCpu = onCpu;
    this.onGpu = onGpu;
  }

  static Classic numbered(int number) {
    return values()[number];
  }

  int number() {
    return ordinal();
  }

  int size(boolean cpu) {
    return cpu ? onCpu : onGpu;
  }

  int items(int size) {
    return this == SAXPY || this == NBODY ? size : size * size;
  }

  /** Of both arrays. */
  int length(int size) {
    return this == NBODY ? 3 * size : items(size);
  }

  String kernelName() {
    return name().toLowerCase(Locale.ROOT);
  }
}
