package example;

import io.kernelbind.Device;
import io.kernelbind.Range;
import java.util.Arrays;

public final class Main {
  public static void main(String[] args) {
    int[] squares = new int[3];
    try (SquareInts kernels = Device.best().bind(SquareInts.class)) {
      kernels.square(Range.of(3), new int[] {1, 2, 3}, squares);
    }
    System.out.println(Arrays.toString(squares) + " from " + Device.class.getModule());
  }
}
