package io.kernelbind.samples.basics;

import io.kernelbind.Parallel;
import java.util.Arrays;

/** Runs two lambdas on the best device, and releases everything. */
public class Hello {
  public static void main(String[] args) {
    float[] x = {1, 2, 3, 4};
    try (Parallel parallel = Parallel.best()) {
      parallel.forEach(x.length, i -> x[i] *= x[i]); // on the GPU, if there is one
      System.out.println(parallel.sum(x.length, i -> x[i])); // 30.0
    }
    System.out.println(Arrays.toString(x));
  }
}
