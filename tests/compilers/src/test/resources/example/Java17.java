package example;

import io.kernelbind.KernelMethod;
import java.util.Arrays;

public final class Java17 {
  sealed interface Shape {
    float area();
  }

  record Circle(float radius) implements Shape {
    Circle {
      if (radius < 0) throw new IllegalArgumentException("a radius of " + radius);
    }

    public float area() {
      return (float) Math.PI * radius * radius;
    }
  }

  record Box(float width, float height) implements Shape {
    public float area() {
      return width * height;
    }
  }

  record Pair<A, B>(A first, B second) {}

  enum Suit { CLUBS, DIAMONDS, HEARTS, SPADES }

  private static final Shape[] SHAPES = {new Circle(1), new Box(2, 3), null, new Circle(0.5f)};
  private static final Suit[] SUITS = Suit.values();

  @KernelMethod
  public static void run(int which, int x, long[] out) {
    out[0] =
        switch (which) {
          case 0 -> Float.floatToIntBits(shape(x).area());
          case 1 -> Float.floatToIntBits(SHAPES[x & 3].area());
          case 2 -> patterns(x);
          case 3 -> yields(x);
          case 4 -> equality(x);
          case 5 -> (long) ((Box) shape(x)).width;
          case 6 -> Arrays.compare(new char[] {9, 2, 3}, 1, 3, new char[] {2, (char) x}, 0, 2);
          default -> Long.MIN_VALUE;
        };
  }

  private static Shape shape(int x) {
    return x % 2 == 0 ? new Circle(x) : new Box(x, 0.5f);
  }

  private static long patterns(int x) {
    if (SHAPES[x & 3] instanceof Circle circle && circle.radius() < 1) return 1;
    if (!(shape(x) instanceof Box box)) return 2;
    return (long) box.width();
  }

  private static long yields(int x) {
    return 1L + x * switch (SUITS[x & 3]) {
      case CLUBS, SPADES -> 2;
      case HEARTS -> {
        var sum = 0;
        for (var i = 0; i < (x & 15); i++) sum += i;
        yield sum;
      }
      case DIAMONDS -> 100 / (x - 1);
    };
  }

  private static long equality(int x) {
    record Cell(int row, long column) {}
    var pair = new Pair<>(new Cell(x, 1), x * 0.5);
    boolean same = pair.equals(new Pair<>(new Cell(42, 1), 21.0));
    return pair.first().hashCode() + (same ? 1L << 40 : 0) + pair.second().longValue();
  }
}
