package app;

import io.kernelbind.*;
import java.util.Arrays;
import tables.Units;

public final class Main {
  record Amount(float count, int unit) {}

  record Mass(float grams) {}

  @Source(java = Main.class)
  interface Scales extends Binding {
    void convert(@Over Amount[] amounts, @Out Mass[] masses);
  }

  @KernelMethod
  static void convert(Amount[] amounts, Mass[] masses) {
    int i = Item.globalId(0);
    masses[i] = new Mass(amounts[i].count() * Units.grams(amounts[i].unit()));
  }

  public static void main(String[] arguments) {
    Mass[] masses = new Mass[2];
    try (Parallel parallel = Parallel.on(Device.best())) {
      float[] counts = {1, 2};
      Mass total =
          parallel.reduce(
              2,
              new Mass(0),
              i -> new Mass(counts[i] * Units.grams(i)),
              (a, b) -> new Mass(a.grams() + b.grams()));
      System.out.println(total.grams() + " g");
    }
    try (Scales scales = Device.best().bind(Scales.class)) {
      scales.convert(new Amount[] {new Amount(1, 0), new Amount(2, 1)}, masses);
      System.out.println(Arrays.toString(masses));
      scales.convert(new Amount[] {new Amount(1, 2)}, masses);
    } catch (ArrayIndexOutOfBoundsException e) {
      e.printStackTrace();
    }
  }
}
