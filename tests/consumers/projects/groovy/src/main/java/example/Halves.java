package example;

import io.kernelbind.Item;
import io.kernelbind.KernelMethod;

final class Halves {
  private Halves() {}

  @KernelMethod
  static void halve(int[] values) {
    values[Item.globalId(0)] /= 2;
  }
}
