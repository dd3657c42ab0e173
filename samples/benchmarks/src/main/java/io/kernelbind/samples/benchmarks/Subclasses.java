package io.kernelbind.samples.benchmarks;

import com.aparapi.Kernel;

/** The {@link Classic} kernels as subclasses of Aparapi's, in forms that it too translates. */
final class Subclasses {
  private Subclasses() {}

  static Work of(Classic classic, int size) {
    Work work =
        switch (classic) {
          case SAXPY -> new Saxpy();
          case MANDELBROT -> new Mandelbrot();
          case MATMUL -> new Matmul();
          case NBODY -> new Nbody();
          case BLUR -> new Blur();
        };
    work.n = size;
    work.x = Doubling.input(classic.length(size));
    work.y = new float[work.x.length];
    return work;
  }

  /** Each element is a function, which the JVM can check. */
  abstract static class Work extends Kernel {
    float[] x = {};
    float[] y = {};
    int n;

    abstract float at(int i);
  }

  static final class Saxpy extends Work {
    @Override
    float at(int i) {
      return 2.7f * x[i] + x[n - 1 - i];
    }

    @Override
    public void run() {
      int i = getGlobalId();
      y[i] = at(i);
    }
  }

  static final class Mandelbrot extends Work {
    @Override
    float at(int i) {
      int row = i / n;
      float re0 = (i % n) * 3f / n - 2;
      float im0 = row * 3f / n - 1.5f;
      float re = 0;
      float im = 0;
      int steps = 0;
      while (steps < 256 && re * re + im * im < 4) {
        float next = re * re - im * im + re0;
        im = 2 * re * im + im0;
        re = next;
        steps++;
      }
      return steps;
    }

    @Override
    public void run() {
      int i = getGlobalId();
      y[i] = at(i);
    }
  }

  static final class Matmul extends Work {
    @Override
    float at(int i) {
      int row = i / n;
      int column = i % n;
      float dot = 0;
      for (int k = 0; k < n; k++) {
        dot += x[row * n + k] * x[k * n + column];
      }
      return dot;
    }

    @Override
    public void run() {
      int i = getGlobalId();
      y[i] = at(i);
    }
  }

  static final class Nbody extends Work {
    @Override
    float at(int i) {
      float ownX = x[3 * i];
      float ownY = x[3 * i + 1];
      float ownZ = x[3 * i + 2];
      float pull = 0;
      for (int other = 0; other < n; other++) {
        float dx = x[3 * other] - ownX;
        float dy = x[3 * other + 1] - ownY;
        float dz = x[3 * other + 2] - ownZ;
        float nearness = 1 / sqrt(dx * dx + dy * dy + dz * dz + 0.01f);
        pull += (dx + dy + dz) * nearness * nearness * nearness;
      }
      return pull;
    }

    @Override
    public void run() {
      int i = getGlobalId();
      y[i] = at(i);
    }
  }

  static final class Blur extends Work {
    @Override
    float at(int i) {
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

    @Override
    public void run() {
      int i = getGlobalId();
      y[i] = at(i);
    }
  }
}
