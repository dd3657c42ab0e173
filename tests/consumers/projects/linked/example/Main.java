package example;

import io.kernelbind.Device;
import io.kernelbind.Parallel;
import io.kernelbind.algorithms.Algorithms;
import java.util.Arrays;

public final class Main {
  public static void main(String[] args) {
    int[] squares = new int[4];
    try (Parallel parallel = Parallel.on(Device.best());
        Algorithms algorithms = Algorithms.on(Device.best())) {
      parallel.forEach(4, i -> squares[3 - i] = i * i);
      algorithms.sort(squares);
    }
    System.out.println(Arrays.toString(squares));
  }
}
