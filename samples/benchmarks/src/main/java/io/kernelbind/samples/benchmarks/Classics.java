package io.kernelbind.samples.benchmarks;

import io.kernelbind.Item;
import io.kernelbind.KernelMethod;

/** The {@link Classic} kernels in Java. Each element is a function, which the JVM can check. */
final class Classics {
  private Classics() {}

  @KernelMethod
  static void saxpy(float[] x, float[] y, int n) {
    int i = Item.globalId(0);
    y[i] = 2.5f * x[i] + y[i];
  }

  @KernelMethod
  static void mandelbrot(float[] x, float[] y, int n) {
    int i = Item.globalId(0);
    y[i] = stepsToEscape(i, n);
  }

  @KernelMethod
  static void matmul(float[] x, float[] y, int n) {
    int i = Item.globalId(0);
    y[i] = dot(x, i / n, i % n, n);
  }

  @KernelMethod
  static void nbody(float[] x, float[] y, int n) {
    int i = Item.globalId(0);
    y[i] = pull(x, i, n);
  }

  @KernelMethod
  static void blur(float[] x, float[] y, int n) {
    int i = Item.globalId(0);
    y[i] = blurred(x, i, n);
  }

  /** What one run leaves at an index, if {@code y} starts as a copy of {@code x}. */
  static float onJvm(Classic kernel, float[] x, int i, int n) {
    return switch (kernel) {
      case SAXPY -> 2.5f * x[i] + x[i];
      case MANDELBROT -> stepsToEscape(i, n);
      case MATMUL -> dot(x, i / n, i % n, n);
      case NBODY -> pull(x, i, n);
      case BLUR -> blurred(x, i, n);
    };
  }

  static float stepsToEscape(int i, int n) {
    int row = i / n;
    float re0 = (i % n) * 3f / n - 2;
    float im0 = row * 3f / n - 1.5f;
    float re = 0;
    float im = 0;
    int steps = 0;
    for (; steps < 256 && re * re + im * im < 4; steps++) {
      float next = re * re - im * im + re0;
      im = 2 * re * im + im0;
      re = next;
    }
    return steps;
  }

  static float dot(float[] x, int row, int column, int n) {
    float dot = 0;
    for (int k = 0; k < n; k++) {
      dot += x[row * n + k] * x[k * n + column];
    }
    return dot;
  }

  static float pull(float[] x, int i, int n) {
    float ownX = x[3 * i];
    float ownY = x[3 * i + 1];
    float ownZ = x[3 * i + 2];
    float pull = 0;
    for (int other = 0; other < n; other++) {
      float dx = x[3 * other] - ownX;
      float dy = x[3 * other + 1] - ownY;
      float dz = x[3 * other + 2] - ownZ;
      float nearness = 1 / (float) Math.sqrt(dx * dx + dy * dy + dz * dz + 0.01f);
      pull += (dx + dy + dz) * nearness * nearness * nearness;
    }
    return pull;
  }

  static float blurred(float[] x, int i, int n) {
    int row = i / n;
    int column = i % n;
    float sum = 0;
    if (row >= 2 && row < n - 2 && column >= 2 && column < n - 2) {
      for (int down = -2; down <= 2; down++) {
        for (int across = -2; across <= 2; across++) {
          sum += x[i + down * n + across];
        }
      }
    }
    return sum * 0.04f;
  }
}
