package example;

import io.kernelbind.KernelMethod;
import java.util.function.IntBinaryOperator;

public final class Java25 {
  sealed interface Light {}

  record Point(float x, float y, int power) implements Light {}

  record Sun(int power) implements Light {}

  record Dark() implements Light {}

  static class Sized {
    final int size;

    Sized(int size) {
      this.size = size + bonus();
    }

    int bonus() {
      return 0;
    }
  }

  static final class Checked extends Sized {
    private final int bonus;

    Checked(int size) {
      if (size < 0) throw new IllegalArgumentException("a size of " + size);
      bonus = size / 2;
      super(size * 3);
    }

    @Override
    int bonus() {
      return bonus;
    }
  }

  @KernelMethod
  public static void run(int which, int x, long[] out) {
    out[0] =
        switch (which) {
          case 0 -> power(x < 0 ? new Dark() : x < 9 ? new Sun(x) : new Point(1, 2, x));
          case 1 -> new Checked(x).size;
          case 2 -> ((IntBinaryOperator) (a, _) -> a * x).applyAsInt(3, 4);
          case 3 -> Math.unsignedMultiplyHigh(x, -3L) + Math.ceilDiv(1000, x);
          default -> Long.MIN_VALUE;
        };
  }

  private static int power(Light light) {
    return switch (light) {
      case Point(_, var _, int power) when power > 99 -> power;
      case Point _, Dark _ -> 0;
      case Sun(int power) -> 10 * power;
    };
  }
}
