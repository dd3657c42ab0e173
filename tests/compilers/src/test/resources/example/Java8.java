package example;

import io.kernelbind.KernelMethod;
import java.util.Arrays;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.function.IntBinaryOperator;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;

public final class Java8 {
  private static final Class<?> WHOLE = Integer.class;
  private static final int[] PRIMES = {2, 3, 5, 7, 11, 13};
  private static final short[][] TRIANGLE = {{1}, {1, 1}, {1, 2, 1}, {1, 3, 3, 1}};

  @KernelMethod
  public static void run(int which, int x, long[] out) {
    out[0] = compute(which, x);
  }

  private static long compute(int which, int x) {
    switch (which) {
      case 0: return loops(x);
      case 1: return switches(x);
      case 2: return enums(x);
      case 3: return narrowing(x);
      case 4: return innerClasses(x);
      case 5: return lambdas(x);
      case 6: return boxes(x);
      case 7: return tables(x);
      case 8: return asserted(x);
      case 9: return thrown(x);
      case 10: return new SplittableRandom(x).nextLong();
      case 11: return sum(x, 2, x / 3) + sum();
      case 12: return sorted(x);
      case 13: return compared(x);
      case 14: return (x > 3 ? (Object) x : (Object) 0f).getClass() == WHOLE ? 1 : 0;
      default: return Long.MIN_VALUE;
    }
  }

  private static long loops(int x) {
    long sum = 0;
    rows:
    for (int i = 0; i < 9; i++) {
      int j = x & 7;
      do {
        if ((i ^ j) == 5) continue rows;
        if (i * j > 30 && x > 3 || sum < -99) break rows;
        sum = sum * 3 + (i > j ? i : -j);
      } while (--j > 0);
      while (sum % 4 != 0) sum++;
    }
    return sum;
  }

  private static int switches(int x) {
    int y = 0;
    switch (x) {
      case 1: y += 10;
      case 2: y += 20; break;
      default: y--;
      case 3: y *= 7;
    }
    switch (x) {
      case Integer.MIN_VALUE: return y + 1;
      case 1000: return y + 2;
      case -129: y = 5;
    }
    return y;
  }

  enum Operation implements IntBinaryOperator {
    ADD(1) { public int applyAsInt(int a, int b) { return a + b; } },
    DIVIDE(20) { public int applyAsInt(int a, int b) { return a / b; } },
    SHIFT(2) { public int applyAsInt(int a, int b) { return a << b; } };

    final int cost;

    Operation(int cost) {
      this.cost = cost;
    }
  }

  private static long enums(int x) {
    Operation operation = Operation.values()[Math.floorMod(x, 3)];
    int y = operation.applyAsInt(1000, x - 1) + operation.cost + operation.ordinal();
    switch (operation) {
      case SHIFT: return -y;
      case ADD: return y * 2L;
      default: return y;
    }
  }

  private static long narrowing(int x) {
    byte b = (byte) x;
    char c = (char) x;
    short s = 3;
    b += 100;
    c >>>= 2;
    s *= x * 1.5f;
    float f = x / 7f;
    return b + c + s + Float.floatToIntBits(f % 3) + (long) (f * 1e30) + (f != f ? 1 : 0);
  }

  private static final class Counter {
    private int count;

    private Counter(int count) {
      this.count = count;
    }

    final class Step {
      int take() {
        return count += 3;
      }
    }
  }

  interface Scored {
    int score();

    default int twice() {
      return 2 * score();
    }
  }

  private static long innerClasses(int x) {
    Counter counter = new Counter(x);
    Counter.Step step = counter.new Step();
    Scored scored =
        new Scored() {
          public int score() {
            return step.take() + x;
          }
        };
    counter.count++;
    return (long) scored.twice() + counter.count;
  }

  private static long lambdas(int x) {
    IntUnaryOperator shift = y -> y + x;
    IntUnaryOperator chosen = x % 2 == 0 ? shift.andThen(Math::abs) : y -> 100 / (y - 7);
    Function<Integer, Counter> make = Counter::new;
    Supplier<Integer> bound = make.apply(x).new Step()::take;
    return (long) chosen.applyAsInt(x) + bound.get();
  }

  private static <T extends Comparable<T>> T larger(T a, T b) {
    return a.compareTo(b) > 0 ? a : b;
  }

  private static long boxes(int x) {
    Integer maybe = x == 13 ? null : Integer.valueOf(x);
    Long wide = 5L;
    wide += maybe;
    return larger(wide, 50L) + Objects.requireNonNull(x == 42 ? null : wide);
  }

  private static long tables(int x) {
    int[] counts = new int[4];
    for (int prime : PRIMES) counts[(prime + x) & 3]++;
    for (short[] row : TRIANGLE) counts[row.length - 1] *= row[row.length / 2];
    return counts[0] + 10 * counts[2] + 100 * counts[3] + PRIMES[x % 8];
  }

  private static long sorted(int x) {
    float[] reals = {x, Float.NaN, 0f, -0f, 1f / x, -x, 2.5f, Float.NEGATIVE_INFINITY, 7};
    byte[] bytes = {(byte) x, 9, -3, (byte) (x >> 2), 9, 0};
    long[] longs = {5, x, -x, x * 31L};
    Arrays.sort(reals);
    Arrays.sort(bytes, x & 3, x == 99 ? 7 : 5);
    Arrays.sort(longs, 1, x & 3);
    long hash = 0;
    for (float real : reals) hash = 31 * hash + Float.floatToIntBits(real);
    return hash + Arrays.hashCode(bytes) + Arrays.hashCode(longs);
  }

  private static long compared(int x) {
    boolean ints = Arrays.equals(PRIMES, new int[] {2, 3, 5, x, 11, 13});
    boolean reals = Arrays.equals(new double[] {Double.NaN, 0}, new double[] {0.0 / x, -0.0 * (x - 1)});
    boolean truths = Arrays.equals(new boolean[] {true, x > 3}, new boolean[] {true, false});
    return (ints ? 1 : 0) + (reals ? 2 : 0) + (truths ? 4 : 0);
  }

  private static int asserted(int x) {
    assert x != 5;
    assert x >= 0 : "x is " + x;
    return x;
  }

  private static int thrown(int x) {
    if (x > 99) throw new IllegalArgumentException("too large: " + x + " is over " + 99);
    return Math.multiplyExact(x, 50_000_000);
  }

  private static long sum(int... terms) {
    long sum = 0;
    for (int term : terms) sum += term;
    return sum;
  }
}
