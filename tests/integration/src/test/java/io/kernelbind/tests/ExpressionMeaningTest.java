package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.Each;
import io.kernelbind.InOut;
import io.kernelbind.Out;
import io.kernelbind.Program;
import io.kernelbind.Range;
import io.kernelbind.Reduce;
import io.kernelbind.Scope;
import io.kernelbind.Source;
import io.kernelbind.Whole;
import io.kernelbind.testing.Witnessed;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** The texts of expressions mean what they say. */
@Witnessed
@ParameterizedClass(name = "shape={0}")
@ValueSource(strings = {"cpu", "gpu"})
class ExpressionMeaningTest {
  @Parameter String shape;

  final Scope scope = Device.best().scope();

  @BeforeEach
  void chooseShape() {
    System.setProperty("kernelbind.shape", shape);
  }

  @AfterEach
  void close() {
    scope.close();
  }

  record Span(float min, float max, int count) {}

  interface Extremes extends Binding {
    @Reduce(value = "x -> x", by = "max(a, b)")
    float largest(float[] x);

    @Reduce(
        value = "x -> (Span) {x, x, 1}",
        by = "(Span) {min(a.min, b.min), max(a.max, b.max), max(a.count, b.count)}")
    Span span(float[] x);
  }

  @Test
  void minAndMaxAreJavasForNanAndZeros() {
    Extremes extremes = scope.bind(Extremes.class);
    var random = new Random(6);
    float[] odd = {Float.NaN, 0f, -0f, Float.NEGATIVE_INFINITY, 1000};
    for (int round = 0; round < 60; round++) {
      float[] x = new float[round % 6 == 0 ? 9000 : 3 + random.nextInt(100)];
      Arrays.fill(x, new float[] {1, 0f, -0f}[random.nextInt(3)]);
      x[random.nextInt(x.length)] = odd[round % odd.length];
      x[random.nextInt(x.length)] = odd[random.nextInt(odd.length)];
      float least = x[0];
      float most = x[0];
      for (float value : x) {
        least = Math.min(least, value);
        most = Math.max(most, value);
      }
      assertThat(Float.valueOf(extremes.largest(x))).isEqualTo(Float.valueOf(most));
      assertThat(extremes.span(x)).isEqualTo(new Span(least, most, 1));
    }
  }

  record Pair(float x, float y) {}

  record Box(Pair corner) {}

  @Source("typedef struct { float2 corner; } Box;")
  interface Vectors extends Binding {
    @Reduce(value = "(float2 p) -> (Box) {p}", by = "(Box) {min(max(a.corner, b.corner), 9.0f)}")
    Box corner(float[] p);

    @Each("(uchar4 p, uchar4 o) -> { o.xyz = p.zyx; }")
    void swap(byte[] p, @Out byte[] o);

    @Each("(x, o) -> { o.corner.y = x; }")
    void box(float[] x, @Out Box[] o);
  }

  @Test
  void vectorsAreWrittenAndCompared() {
    Vectors vectors = scope.bind(Vectors.class);
    byte[] o = {9, 9, 9, 9};
    vectors.swap(new byte[] {1, 2, 3, 4}, o);
    assertThat(o).containsExactly(3, 2, 1, 0);
    Box[] boxes = new Box[1];
    vectors.box(new float[] {5}, boxes);
    assertThat(boxes).containsExactly(new Box(new Pair(0, 5)));
    assertThat(vectors.corner(new float[] {7, -0f, Float.NaN, 0f, 0, -0f}))
        .isEqualTo(new Box(new Pair(Float.NaN, 0f)));
  }

  @Source("uint bits(int x) { return x; }")
  interface Unsigned extends Binding {
    @Reduce(value = "(uchar x) -> x", by = "max(a, b)")
    byte brightest(byte[] x);

    @Reduce(value = "(uchar x) -> 255 - x", by = "a < b ? a : b")
    byte leastInverse(byte[] x);

    @Reduce(value = "(uchar x) -> x - 128", by = "max(a, b)")
    byte centred(byte[] x);

    @Reduce(value = "(uchar x) -> x", by = "add_sat(a, b)")
    byte saturated(byte[] x);

    @Reduce(value = "x -> bits(x)", by = "max(a, b)")
    int byHelper(int[] x);

    @Reduce(value = "x -> { return bits(x); }", by = "min(a, b)")
    int inBlock(int[] x);

    @Reduce(value = "(uint x) -> (int) x", by = "max(a, b)")
    int signedAgain(int[] x);

    @Reduce(value = "(x, k) -> k ^ as_ulong(x)", by = "max(a, b)")
    long wide(long[] x, long k);
  }

  @Test
  void unsignedValuesAreComparedAsSuch() {
    Unsigned unsigned = scope.bind(Unsigned.class);
    byte[] pixels = {1, (byte) 200, 100};
    assertThat(unsigned.brightest(pixels) & 255).isEqualTo(200);
    assertThat(unsigned.leastInverse(pixels) & 255).isEqualTo(55);
    assertThat(unsigned.centred(pixels)).isEqualTo((byte) 72);
    assertThat(unsigned.saturated(pixels) & 255).isEqualTo(255);
    int[] x = new Random(1).ints(20_000).toArray();
    var sorted = IntStream.of(x).boxed().sorted(Integer::compareUnsigned).toList();
    assertThat(unsigned.byHelper(x)).isEqualTo(sorted.get(x.length - 1));
    assertThat(unsigned.inBlock(x)).isEqualTo(sorted.get(0));
    assertThat(unsigned.signedAgain(x)).isEqualTo(IntStream.of(x).max().orElseThrow());
    long[] y = new Random(2).longs(20_000).toArray();
    assertThat(unsigned.wide(y, 0))
        .isEqualTo(LongStream.of(y).boxed().max(Long::compareUnsigned).orElseThrow());
  }

  interface Signs extends Binding {
    @Reduce(value = "(uint x) -> x - index", by = "min(a, b)")
    int lessIndex(int[] x);

    @Reduce(value = "(uint x) -> x - 10.0f", by = "min(a, b)")
    int lessFloat(int[] x);

    @Reduce(value = "(uint x) -> x > 5 ? x : 5", by = "(max(a, b))")
    int bracketed(int[] x);

    @Reduce(value = "x -> as_uint(x)", by = "a == 0 ? b : b == 0 ? a : min(a, b)")
    int leastButZero(int[] x);

    @Reduce(value = "x -> { if (x > 9) { uint d = x; return d / 2; } return x; }", by = "max(a, b)")
    int mixed(int[] x);

    @Reduce(value = "x -> x", by = "max(a, b)")
    int narrowed(long[] x);

    @Reduce(value = "x -> { return x; }", by = "max(a, b)")
    int narrowedInBlock(long[] x);

    @Reduce(
        value = "x -> { if (x) goto out; return 1; out: return as_ulong(x); }",
        by = "max(a, b)")
    long wide(long[] x);

    @Reduce(
        value = "(ulong x, n) -> { n++; if (x == 0) return 0; return x > 5 ? x : 5; }",
        by = "{ if (a < b) return b; return a; }")
    long counted(long[] x, @InOut int[] n);
  }

  @Test
  void theCompilerDecidesTheSignOfAValue() {
    Signs signs = scope.bind(Signs.class);
    assertThat(signs.lessIndex(new int[] {5, 0, 0})).isEqualTo(-2);
    assertThat(signs.lessFloat(new int[] {1, 30})).isEqualTo(-9);
    assertThat(signs.bracketed(new int[] {-1, 7})).isEqualTo(-1);
    assertThat(signs.leastButZero(new int[] {-1, 0, 7})).isEqualTo(7);
    assertThat(signs.mixed(new int[] {-3, 10, 4})).isEqualTo(5);
    assertThat(signs.narrowed(new long[] {1L << 32, 7, 1L << 31})).isEqualTo(7);
    assertThat(signs.narrowedInBlock(new long[] {1L << 32, 7, 1L << 31})).isEqualTo(7);
    assertThat(signs.wide(new long[] {-1, 7})).isEqualTo(-1);
    int[] visits = new int[3];
    assertThat(signs.counted(new long[] {-1, 0, 7}, visits)).isEqualTo(-1);
    assertThat(visits).containsOnly(1);
  }

  @Source(
      """
      #define SKIP_IF(condition) if (condition) return
      kernel void scale(global int *x) { x[get_global_id(0)] *= 2; }
      int twice(int x) {
      #ifdef TRACE
        printf("%d", (int) get_global_id(0));
      #endif
        return 2 * x;
      }
      """)
  interface Blocks extends Binding {
    @Each("x -> { int t; return t = x + 1, t * 2; }")
    int[] comma(int[] x);

    @Each("/* in */ (x /* , y */, // ->\r\n scale) -> twice(x) + scale /* not x++ */ // or }")
    int[] comments(int[] x, int scale);

    @Each("(x, y) -> { int index = x; SKIP_IF(x < 0) -1; for (;;) if (++y > index) return y++; };")
    int[] count(int[] x, @Out int[] y);

    @Reduce("(x, barrier) -> x > barrier")
    int above(int[] x, int barrier);

    @Each("(a, b) -> { a += 1; b += 10; }")
    void both(@InOut int[] a, @InOut int[] b);

    @Each("(a, b) -> { a += 1; a += b; }")
    void stale(@InOut int[] a, int[] b);

    @Each("(x, y) -> { if (x > 0) y = x * 2; else y = -x; }")
    void inPlace(int[] x, @Out int[] y);
  }

  @Test
  void aTextIsTheBodyOfAFunction() {
    Blocks blocks = scope.bind(Blocks.class);
    assertThat(blocks.comma(new int[] {1})).containsExactly(4);
    assertThat(blocks.comments(new int[] {1}, 5)).containsExactly(7);
    int[] y = {9, 9};
    assertThat(blocks.count(new int[] {-4, 3}, y)).containsExactly(-1, 4);
    assertThat(y).containsExactly(0, 5);
    assertThat(blocks.above(new int[] {1, 5, 9}, 4)).isEqualTo(2);
  }

  @Test
  void anArrayThatIsPassedTwiceIsOnePieceOfMemoryOrRefused() {
    Blocks blocks = scope.bind(Blocks.class);
    int[] x = {1, -2};
    WithSums.assertRefused(() -> blocks.both(x, x), "Blocks.both", "'a'", "'b'", "pass a copy");
    WithSums.assertRefused(() -> blocks.stale(x, x), "Blocks.stale", "'a'", "'b'", "pass a copy");
    blocks.inPlace(x, x);
    assertThat(x).containsExactly(2, 2);
  }

  record Flag(boolean on) {}

  record Choice(int value, Flag flag) {}

  record Time(float local, float half, int signed) {}

  interface Records extends Binding {
    @Each("(bits, mask) -> (Flag) {bits & mask}")
    DeviceArray<Flag[]> flags(int[] bits, int mask);

    @Reduce("f -> f.on")
    int count(DeviceArray<Flag[]> f);

    @Each("(x, c, seen) -> { c.flag.on *= x; seen[index] = x; return c.flag.on + c.value; }")
    int[] choose(int[] x, Choice c, @Whole @Out boolean[] seen);

    @Each("t -> (Time) {.half = t.local, .local = t.half, .signed = -t.signed}")
    Time[] swap(Time[] t);
  }

  @Test
  void recordsKeepTheirBooleansAndTheirNames() {
    Records records = scope.bind(Records.class);
    try (var high = records.flags(new int[] {258, 1}, 256);
        var low = records.flags(new int[] {258, 258}, 2)) {
      assertThat(high.read()).containsExactly(new Flag(true), new Flag(false));
      assertThat(records.count(low)).isEqualTo(2);
    }
    boolean[] seen = new boolean[2];
    assertThat(records.choose(new int[] {256, 0}, new Choice(10, new Flag(true)), seen))
        .containsExactly(11, 10);
    assertThat(seen).containsExactly(true, false);
    assertThat(records.swap(new Time[] {new Time(1, 2, 3)})).containsExactly(new Time(2, 1, -3));
  }

  @Test
  void aProgramTakesAFunctionAsAText() {
    var program =
        Program.of(
            """
            float weight(float x, long index);
            kernel void weigh(global float *x) { x[get_global_id(0)] = weight(x[get_global_id(0)], get_global_id(0)); }
            """);
    String weight = "float weight(float _, long index)";
    Program first = program.function(weight, "x -> x");
    Program second = first.function(weight, "x -> x * index // by position");
    assertThat(second).isNotEqualTo(first);
    float[] x = {5, 6, 7};
    try (var kernels = Device.best().load(second)) {
      kernels.kernel("weigh").call(Range.of(3), x);
    }
    assertThat(x).containsExactly(0, 6, 14);
    WithSums.assertRefused(() -> program.function(weight, "(x, y) -> x"), "1 name");
    WithSums.assertRefused(() -> program.function("weight", "x -> x"), "no declaration");
    WithSums.assertRefused(() -> program.function(weight, "x -> { x++; }"), "no value");
  }
}
