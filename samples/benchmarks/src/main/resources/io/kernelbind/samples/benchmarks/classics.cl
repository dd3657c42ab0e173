// Classics.java as one would write it in C: with no checks.
#ifdef AS_JAVA
#pragma OPENCL FP_CONTRACT OFF
#endif

kernel void saxpy(global const float *x, global float *y, int n) {
  int i = get_global_id(0);
  y[i] = 2.5f * x[i] + y[i];
}

kernel void mandelbrot(global const float *x, global float *y, int n) {
  int i = get_global_id(0);
  float re0 = (i % n) * 3.0f / n - 2, im0 = (i / n) * 3.0f / n - 1.5f;
  float re = 0, im = 0;
  int steps = 0;
  for (; steps < 256 && re * re + im * im < 4; steps++) {
    float next = re * re - im * im + re0;
    im = 2 * re * im + im0;
    re = next;
  }
  y[i] = steps;
}

kernel void matmul(global const float *x, global float *y, int n) {
  int i = get_global_id(0), row = i / n, column = i % n;
  float dot = 0;
  for (int k = 0; k < n; k++) {
    dot += x[row * n + k] * x[k * n + column];
  }
  y[i] = dot;
}

kernel void nbody(global const float *x, global float *y, int n) {
  int i = get_global_id(0);
  float ownX = x[3 * i], ownY = x[3 * i + 1], ownZ = x[3 * i + 2];
  float pull = 0;
  for (int other = 0; other < n; other++) {
    float dx = x[3 * other] - ownX, dy = x[3 * other + 1] - ownY, dz = x[3 * other + 2] - ownZ;
    float nearness = 1 / sqrt(dx * dx + dy * dy + dz * dz + 0.01f);
    pull += (dx + dy + dz) * nearness * nearness * nearness;
  }
  y[i] = pull;
}

kernel void blur(global const float *x, global float *y, int n) {
  int i = get_global_id(0), row = i / n, column = i % n;
  float sum = 0;
  if (row >= 2 && row < n - 2 && column >= 2 && column < n - 2) {
    for (int down = -2; down <= 2; down++) {
      for (int across = -2; across <= 2; across++) {
        sum += x[i + down * n + across];
      }
    }
  }
  y[i] = sum * 0.04f;
}
