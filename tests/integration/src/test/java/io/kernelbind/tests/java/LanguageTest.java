package io.kernelbind.tests.java;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.kernelbind.testing.NotOnMesa;
import io.kernelbind.testing.Witnessed;
import java.time.DayOfWeek;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What translates gives the JVM's results. */
@Witnessed
@SuppressWarnings({
  "NarrowCalculation",
  "IntLongMath",
  "CompareToZero",
  "EnumOrdinal"
}) // Such is the code that must translate.
class LanguageTest {
  private static final int[] INTS = {0, 1, -1, 7, 33, -65, Integer.MIN_VALUE, Integer.MAX_VALUE};
  private static final float[] FLOATS = {0f, -0f, 1.5f, -2.5f, 1e-42f, 3e38f, Float.NaN, 1 / 0f};
  private static final IntUnaryOperator TWICE = x -> 2 * x;
  private static final Function<Integer, Long> WIDEN = Long::valueOf;
  private static final int[] FILLED = new int[4];
  private static int scale;

  private final Both both = new Both();

  record Vec(float x, float y) {
    Vec plus(Vec other) {
      return new Vec(x + other.x, y + other.y);
    }
  }

  sealed interface Shape {
    double area();
  }

  record Circle(double radius) implements Shape {
    @Override
    public double area() {
      return Math.PI * radius * radius;
    }
  }

  record Square(int side) implements Shape {
    @Override
    public double area() {
      return side * side;
    }
  }

  enum Sign implements IntUnaryOperator {
    PLUS(1),
    MINUS(-1),
    SQUARE(0) {
      @Override
      public int applyAsInt(int x) {
        return x * x;
      }
    };

    final int factor;

    Sign(int factor) {
      this.factor = factor;
    }

    @Override
    public int applyAsInt(int x) {
      return factor * x;
    }
  }

  static class Counter {
    long count;
    Counter next;

    Counter add(long more) {
      count += more;
      return this;
    }
  }

  static final class Doubler extends Counter {
    @Override
    Counter add(long more) {
      return super.add(2 * more);
    }
  }

  @AfterEach
  void close() {
    both.close();
  }

  @Test
  void integersWrapAndShiftsAreMasked() {
    both.agree(
        i -> {
          int a = INTS[i % 8];
          int b = INTS[i / 8];
          long hash = a + b + 3L * (a - b) + 5L * (a * b) + (a << b) + (a >> b) + 7L * (a >>> b);
          hash = 31 * hash + (b == 0 ? 0 : a / b + 3L * (a % b) + Math.floorMod(a, b));
          hash = 31 * hash + (byte) a + (char) b + (short) (a ^ b) + Math.abs(a) + ((long) a << b);
          return hash + Integer.bitCount(a) + Long.numberOfTrailingZeros(b) + Integer.reverse(a);
        });
  }

  @Test
  @NotOnMesa
  void floatsHaveTheJvmsBits() {
    both.agree(
        i -> {
          float a = FLOATS[i % 8];
          float b = FLOATS[i / 8];
          float[] all = {
            a * b + a,
            a / b,
            a % b,
            Math.min(a, b),
            Math.max(a, b),
            (float) Math.sqrt(a),
            -a,
            Math.fma(a, b, 1),
            (float) Math.floor(a),
            Math.round(a),
            Math.signum(b)
          };
          long hash =
              (int) a + (long) b + (a < b ? 1 : 0) + (!(a >= b) ? 2 : 0) + Float.compare(a, b);
          for (float each : all) {
            hash = 31 * hash + Float.floatToIntBits(each);
          }
          return hash;
        });
  }

  @Test
  void theJdksGeneratorsGiveTheSameNumbers() {
    both.agree(
        i -> {
          var random = new SplittableRandom(42L + i);
          long bits =
              Double.doubleToLongBits(random.nextDouble() + random.split().nextDouble(2, 5));
          return bits + random.nextInt(1000) + new Random(i).nextInt(77);
        });
  }

  @Test
  @NotOnMesa
  void objectsThatNeverChangeAreValues() {
    both.agree(
        i -> {
          Vec sum = new Vec(0, 0);
          Shape shape = null;
          for (int k = 0; k < i; k++) {
            sum = sum.plus(new Vec(k, 0.5f));
            shape = k % 3 == 0 ? new Circle(sum.x()) : k % 3 == 1 ? new Square(k) : shape;
          }
          long area =
              shape == null ? -1 : shape instanceof Square it ? it.side() : (long) shape.area();
          return area + sum.hashCode() + (Objects.equals(sum, new Vec(1, 1)) ? 1000 : 0);
        });
  }

  @Test
  void objectsThatChangeKeepTheirIdentity() {
    both.agree(
        i -> {
          Counter first = i % 2 == 0 ? new Counter() : new Doubler();
          Counter[] all = new Counter[4];
          for (int k = 0; k < 9; k++) {
            all[(k + i) % 4] = k == 7 ? first : new Counter().add(k);
          }
          int[] now = {1, 1, i};
          for (int k = 0; k < i; k++) {
            int[] next = new int[3];
            next[0] = now[1];
            next[1] = now[0] + now[2];
            next[2] = now[2] + 1;
            now = next;
          }
          first.add(5);
          return all[0].count
              + 10 * all[1].add(1).count
              + 100 * all[3].count
              + (all[2] == first ? 7 : 0)
              + now[1];
        });
  }

  @Test
  void smallArraysCanBeMadeAndCopied() {
    both.agree(
        i -> {
          int[][] grid = new int[3][Math.min(i + 1, 5)];
          Arrays.fill(grid[1], i);
          int[] longer = Arrays.copyOf(INTS.clone(), 10);
          System.arraycopy(longer, 0, longer, 1 + i % 2, 8);
          return grid[1][grid[0].length - 1] + 3L * grid[2][0] + longer[i % 10];
        });
  }

  private static void times(int count, IntConsumer body) {
    for (int k = 0; k < count; k++) {
      body.accept(k);
    }
  }

  @Test
  void lambdasGenericsAndBoxesWork() {
    IntUnaryOperator given = TWICE.andThen(x -> x + 1).andThen(Math::abs).andThen(Sign.MINUS);
    both.agree(
        i -> {
          long[] sum = {0};
          times(i, a -> times(3, b -> sum[0] += given.applyAsInt(a) * b));
          BiFunction<Float, Float, Vec> make = Vec::new;
          Optional<Integer> some = i % 2 == 0 ? Optional.of(i) : Optional.empty();
          return sum[0]
              + some.map(WIDEN).orElse(-1L)
              + make.andThen(Vec::y).apply(1f, 2f).intValue();
        });
  }

  @Test
  void enumsDispatchAndSwitch() {
    Sign[] signs = {Sign.SQUARE, null, Sign.MINUS};
    both.agree(
        i -> {
          Sign sign = signs[i % 3] != null ? signs[i % 3] : Sign.values()[i / 3 % 3];
          int chosen =
              switch (sign) {
                case PLUS -> 10;
                case MINUS -> 20;
                case SQUARE -> 30;
              };
          return chosen
              + sign.compareTo(Sign.MINUS)
              + sign.applyAsInt(i)
              + sign.ordinal()
              + (sign == Sign.MINUS ? 100 : 0);
        });
  }

  @Test
  void itReadsWhateverItCanReach() {
    Shape[] shapes = {new Circle(2), new Square(3), null};
    double[][] jagged = {{1}, {}, {2, 3}};
    List<Integer> list = new ArrayList<>(List.of(4, 500, 6));
    Counter chain = new Counter().add(1);
    chain.next = new Doubler().add(2);
    chain.next.next = new Counter().add(3);
    both.agree(
        i -> {
          long sum = shapes[i % 3] == null ? list.get(i % 2) : (long) shapes[i % 3].area();
          for (double each : jagged[i % 3]) {
            sum += (long) each;
          }
          for (Counter link = chain; link != null; link = link.next) {
            sum = 3 * sum + link.count + (link == chain.next ? 1 : 0);
          }
          for (int each : list) {
            sum += each;
          }
          return sum;
        });
  }

  @Test
  void theJdksCollectionsCanBeRead() {
    List<Integer> fixed = List.of(1, 2, 300);
    Map<Integer, Long> map = new HashMap<>(Map.of(1, 10L, 17, 20L, 300, 30L));
    both.agree(
        i -> {
          long sum = map.getOrDefault(i, -1L);
          for (int each : fixed) {
            sum += map.containsKey(each) ? each : 0;
          }
          return sum;
        });
    assertThatThrownBy(() -> both.onDevice(i -> fixed.listIterator(3).next()))
        .isInstanceOf(NoSuchElementException.class);
  }

  static final class Squares {
    static {
      Arrays.setAll(FILLED, i -> i * i);
    }

    static int of(int i) {
      return FILLED[i];
    }
  }

  @Test
  void aClassIsInitialisedBeforeItsMethodRuns() {
    assertThat(both.onDevice(i -> Squares.of(i % 4))).startsWith(0, 1, 4, 9);
  }

  @Test
  void eachCallSeesTheFieldsAndClassesAsTheyAreThen() {
    int[] table = {1, 2};
    Counter holder = new Counter();
    for (Counter next : new Counter[] {null, new Counter().add(4), new Doubler().add(5), null}) {
      holder.next = next;
      scale++;
      table[1] += 3;
      both.agree(
          i ->
              scale * table[i % 2]
                  + (holder.next instanceof Doubler
                      ? 7
                      : holder.next == null ? 1 : holder.next.count));
    }
  }

  @Test
  void itWritesRowsAndRecordsThatItReaches() {
    int[][] jagged = {new int[Both.ITEMS], new int[1]};
    int[] sameRow = jagged[0];
    Shape[] shapes = new Shape[Both.ITEMS];
    both.onDevice(
        i -> {
          jagged[0][i] = i;
          sameRow[i] += 1;
          shapes[i] = i % 3 == 0 ? new Circle(i) : i % 3 == 1 ? new Square(i) : null;
          return 0;
        });
    assertThat(sameRow).startsWith(1, 2, 3).endsWith(Both.ITEMS);
    assertThat(shapes).startsWith(new Circle(0), new Square(1), null, new Circle(3));
  }

  @Test
  void aStoreOfTheWrongClassThrows() {
    Object[] circles = new Circle[1];
    assertThatThrownBy(() -> both.onDevice(i -> (circles[0] = new Square(i)) == null ? 0 : 1))
        .isInstanceOf(ArrayStoreException.class);
  }

  @Test
  @NotOnMesa
  void theJdksAtomicsAreAtomic() {
    var count = new AtomicInteger(5);
    var largest = new AtomicLong();
    var sums = new AtomicLongArray(2);
    long[] tickets =
        both.onDevice(
            i -> {
              largest.accumulateAndGet(i * 3L, Math::max);
              sums.addAndGet(i % 2, i);
              return count.getAndIncrement();
            });
    assertThat(tickets).doesNotHaveDuplicates();
    assertThat(count).hasValue(5 + Both.ITEMS);
    assertThat(largest).hasValue(189);
    assertThat(sums).hasArray(new long[] {992, 1024});
  }

  static final class Holder {
    int[] values = new int[4];

    void renew() {
      values = values.clone();
    }
  }

  @Test
  void anItemsOwnRowIsCopied() {
    both.agree(
        i -> {
          int[][] rows = {{1, i}, {2, 3, i, 5, 6}};
          int[] copy = rows[i & 1].clone();
          int[] blank = new int[rows[1 - (i & 1)].length];
          copy[0]++;
          blank[blank.length - 1] = i;
          return Arrays.hashCode(copy) * 31L + Arrays.hashCode(blank) + rows[i & 1][0];
        });
    both.agree(
        i -> {
          Holder holder = new Holder();
          int[] earlier = holder.values;
          for (int turn = 0; turn < (i & 7); turn++) {
            earlier = holder.values;
            holder.renew();
            holder.values[turn & 3] += i + turn;
          }
          return Arrays.hashCode(holder.values) * 31L + Arrays.hashCode(earlier);
        });
  }

  @Test
  void enumMapsAndSetsAreRead() {
    Sign[] signs = Sign.values();
    Object[] keys = {signs[0], signs[1], DayOfWeek.MONDAY, DayOfWeek.SUNDAY, 0, null};
    Map<Sign, Integer> weights = new EnumMap<>(Map.of(signs[1], 7));
    Set<Sign> chosen = EnumSet.of(signs[0]);
    both.agree(
        i -> {
          Object key = keys[i % keys.length];
          return weights.getOrDefault(key, 1) + (chosen.contains(key) ? 100 : 0);
        });
  }

  @Test
  void aFrameNamesItsModule() {
    IntToLongFunction overflows = i -> Math.negateExact(Integer.MIN_VALUE + i);
    Throwable expected = catchThrowable(() -> overflows.applyAsLong(0));
    assertThat(catchThrowable(() -> both.onDevice(overflows)).getStackTrace())
        .extracting(StackTraceElement::toString)
        .startsWith(expected.getStackTrace()[0].toString(), expected.getStackTrace()[1].toString());
  }

  @Test
  void aHashMapIsReadHoweverItsKeysCollide() {
    Map<Long, Integer> grid = new HashMap<>();
    for (long cell = 0; cell < 256; cell++) {
      grid.put((cell / 16) << 32 | cell % 16, (int) cell);
    }
    both.agree(i -> grid.getOrDefault((long) i << 32 | i % 5, -1));
  }

  @Test
  void setsAndTheViewsOfMapsAreWalked() {
    Map<Integer, Integer> weights = Map.of(1, 10, 2, 20, 40, 30);
    for (Map<Integer, Integer> map : List.of(new HashMap<>(weights), new TreeMap<>(weights))) {
      Set<Integer> set = new HashSet<>(map.values());
      both.agree(
          i -> {
            long sum = i;
            for (int member : set) {
              sum = 31 * sum + member;
            }
            for (int value : map.values()) {
              sum = 31 * sum + value;
            }
            for (Map.Entry<Integer, Integer> entry : map.entrySet()) {
              sum = 31 * sum + entry.getKey() - entry.getValue();
            }
            return sum;
          });
    }
  }
}
