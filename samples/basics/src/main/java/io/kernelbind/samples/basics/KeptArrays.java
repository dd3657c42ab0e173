package io.kernelbind.samples.basics;

import io.kernelbind.Kept;
import io.kernelbind.Parallel;
import java.util.Arrays;

/** Keeps a lambda's array on the device between calls. */
public class KeptArrays {
  public static void main(String[] args) {
    int[] x = {1, 2, 3, 4};
    try (Parallel parallel = Parallel.best();
        Kept kept = parallel.keep(x)) {
      for (int step = 0; step < 10; step++) {
        parallel.forEach(x.length, i -> x[i] *= 2); // nothing travels
      }
      kept.download();
    }
    System.out.println(Arrays.toString(x));
  }
}
