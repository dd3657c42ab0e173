package example;

import io.kernelbind.KernelMethod;

public final class Java21 {
  sealed interface Order {}

  record Price(int cents) {}

  record Limit(Price price, int size) implements Order {}

  record Market(int size) implements Order {}

  enum Control implements Order { OPEN, HALT, CLOSE }

  record Both(Order first, Order second) {}

  record Fussy(int value) {
    public int value() {
      return 100 / value;
    }
  }

  private static final Order[] BOOK = {
    new Limit(new Price(250), 4), new Market(9), Control.HALT, null, new Limit(null, 1), Control.OPEN
  };

  @KernelMethod
  public static void run(int which, int x, long[] out) {
    out[0] =
        switch (which) {
          case 0 -> value(order(x));
          case 1 -> value(BOOK[Math.floorMod(x, BOOK.length)]);
          case 2 -> pairs(new Both(order(x), BOOK[x & 3]));
          case 3 -> enums(x == 8 ? null : Control.values()[Math.floorMod(x, 3)], x);
          case 4 -> numbers(x % 3 == 0 ? (Object) x : x % 3 == 1 ? (Object) (x * 0.5) : order(x));
          case 5 -> constants(x);
          case 6 -> new Fussy(x) instanceof Fussy(int value) ? value : -1;
          default -> Long.MIN_VALUE;
        };
  }

  private static Order order(int x) {
    return switch (x & 3) {
      case 0 -> new Limit(new Price(x), x / 4);
      case 1 -> new Market(x);
      case 2 -> Control.HALT;
      default -> Control.CLOSE;
    };
  }

  private static long value(Order order) {
    return switch (order) {
      case Limit(Price(int cents), int size) when cents > 50 -> (long) cents * size;
      case Limit(Price(var cents), var size) -> cents - size;
      case Market market when market.size() < 0 -> -1;
      case Market(int size) -> size;
      case Control.HALT -> -2;
      case Control control -> control.ordinal();
    };
  }

  private static long pairs(Both both) {
    return switch (both) {
      case Both(Limit a, Limit b) -> a.size() + b.size();
      case Both(Market(int a), Market(int b)) when a > b -> a - b;
      case Both(Control control, var other) when other != null -> control.ordinal() + 10;
      default -> 0;
    };
  }

  private static long enums(Control control, int x) {
    return switch (control) {
      case null -> -1;
      case OPEN -> 1;
      case Control any when x > 50 -> any.ordinal() * 100;
      case HALT, CLOSE -> 3;
    };
  }

  private static long numbers(Object value) {
    return switch (value) {
      case Integer whole when whole > 5 -> whole;
      case Double real -> Math.round(real);
      case Number other -> -other.longValue();
      default -> 7;
    };
  }

  private static long constants(Integer x) {
    return switch (x) {
      case 1, 2 -> 10;
      case Integer negative when negative < 0 -> Math.clamp(negative, -100, -2);
      default -> 0;
    };
  }
}
