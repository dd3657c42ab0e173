package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.assertj.core.api.Assertions.within;

import io.kernelbind.Binding;
import io.kernelbind.BuildException;
import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.Each;
import io.kernelbind.InOut;
import io.kernelbind.Out;
import io.kernelbind.Program;
import io.kernelbind.Reduce;
import io.kernelbind.Scope;
import io.kernelbind.Source;
import io.kernelbind.Whole;
import io.kernelbind.testing.Witnessed;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** {@link Each} and {@link Reduce}, in the shapes for a CPU and for a GPU. */
@Witnessed
@ParameterizedClass(name = "shape={0}")
@ValueSource(strings = {"cpu", "gpu"})
class ExpressionsTest {
  record Point(float x, int y) {}

  /**
   * The map {@code v -> scale * v + shift}. Composing those is associative, and does not commute.
   */
  record Affine(int scale, int shift) {}

  @Source("int triple(int x) { return 3 * x; }")
  interface Maths extends Binding {
    @Each("(a, x, y) -> a * x + y")
    float[] axpy(float a, float[] x, float[] y);

    @Each("(x, k) -> { if (x < 0) return; x *= k; }")
    void scale(@InOut DeviceArray<int[]> x, int k);

    @Each("(x, table) -> table[x & 255]")
    int[] lookUp(byte[] x, @Whole int[] table);

    @Each("x -> triple(x) + index")
    CompletableFuture<int[][]> rows(int[][] x);

    @Each("(p, odd) -> { odd = p.y & 1; return (Point) {p.x + index, -p.y}; }")
    Point[] move(Point[] p, @Out boolean[] odd);

    @Each("(uint x) -> x / 2")
    DeviceArray<long[]> halve(ByteBuffer x);

    @Reduce("(x, y) -> x * y")
    double dot(int[] x, IntBuffer y);

    @Reduce("x -> x")
    float sum(float[] x);

    @Reduce(value = "x -> x", by = "max(a, b)")
    int largest(int[] x);

    @Reduce(
        value = "x -> (Affine) {x | 1, x}",
        by = "(Affine) {a.scale * b.scale, a.shift * b.scale + b.shift}")
    Affine compose(int[] x);
  }

  @org.junit.jupiter.params.Parameter String shape;

  final Device device = Device.best();
  final Scope scope = device.scope();
  Maths maths;

  @BeforeEach
  void bind() {
    System.setProperty("kernelbind.shape", shape);
    maths = scope.bind(Maths.class);
  }

  @AfterEach
  void close() {
    scope.close();
  }

  @Test
  void eachTakesEveryKindOfArray() {
    assertThat(maths.axpy(2, new float[] {1, 2}, new float[] {10, 20})).containsExactly(12, 24);
    assertThat(maths.axpy(2, new float[0], new float[0])).isEmpty();
    assertThat(maths.lookUp(new byte[] {-1, 2}, WithSums.count(1000, 256)))
        .containsExactly(1255, 1002);
    assertThat(maths.rows(new int[][] {{1, 2}, {3, 4}}).join())
        .isDeepEqualTo(new int[][] {{3, 7}, {11, 15}});
    boolean[] odd = {true, false};
    assertThat(maths.move(new Point[] {new Point(1, 2), new Point(3, 5)}, odd))
        .containsExactly(new Point(1, -2), new Point(4, -5));
    assertThat(odd).containsExactly(false, true);
    try (var halves =
        maths.halve(ByteBuffer.allocate(4).order(ByteOrder.nativeOrder()).putInt(0, -2))) {
      assertThat(halves.read()).containsExactly(Integer.MAX_VALUE);
    }
    assertThat(maths.profile().kernel("axpy").orElseThrow().calls()).isEqualTo(2);
  }

  @Test
  void resultsAreJavasAtAwkwardLengths() {
    var random = new Random(15);
    for (int length :
        new int[] {1, 15, 17, 255, 257, 1023, 1025, 8191, 8192, 8193, 70_001, 2_200_003}) {
      int[] x = random.ints(length, -1000, 1000).toArray();
      assertThat(maths.largest(x)).isEqualTo(IntStream.of(x).max().orElseThrow());
      assertThat(maths.dot(x, IntBuffer.wrap(x)))
          .isEqualTo(IntStream.of(x).mapToDouble(v -> v * v).sum());
      assertThat(maths.compose(x)).as("%s elements", length).isEqualTo(composed(x));
      DeviceArray<int[]> resident = scope.upload(x);
      maths.scale(resident, 3);
      assertThat(resident.read()).isEqualTo(IntStream.of(x).map(v -> v < 0 ? v : 3 * v).toArray());
    }
  }

  private static Affine composed(int[] x) {
    return IntStream.of(x)
        .mapToObj(v -> new Affine(v | 1, v))
        .reduce((a, b) -> new Affine(a.scale * b.scale, a.shift * b.scale + b.shift))
        .orElseThrow();
  }

  @Test
  void aLongSumIsAsAccurateAsAPairwiseOneWhateverTheBudget() {
    var random = new Random(20);
    float[] x = new float[20_000_000];
    double exact = 0;
    for (int i = 0; i < x.length; i++) {
      x[i] = random.nextFloat();
      exact += x[i];
    }
    float sum = maths.sum(x);
    assertThat((double) sum)
        .isCloseTo(
            exact,
            within(Math.max(Math.abs(pairwise(x, 0, x.length) - exact), 1.5 * Math.ulp(sum))));
    for (String budget : List.of("20m", "3m")) {
      System.setProperty("kernelbind.memory", budget);
      System.setProperty("kernelbind.transfer", "staged");
      assertThat(scope.bind(Maths.class).sum(x)).isEqualTo(sum);
    }
  }

  private static float pairwise(float[] x, int from, int to) {
    int middle = (from + to) >>> 1;
    return to - from == 1 ? x[from] : pairwise(x, from, middle) + pairwise(x, middle, to);
  }

  @Test
  void theyRunInPiecesInBatchesAndInCheckedMode() {
    int[] x = new Random(1).ints(300_007).toArray();
    int[][] rows = new int[301][997];
    device.batch(() -> assertThat(maths.compose(x)).isEqualTo(composed(x)));
    for (String[] setting : new String[][] {{"check", "true"}, {"memory", "400k"}}) {
      System.setProperty("kernelbind." + setting[0], setting[1]);
      Maths other = scope.bind(Maths.class);
      assertThat(other.compose(x)).isEqualTo(composed(x));
      assertThat(Stream.of(other.rows(rows).join()).flatMapToInt(IntStream::of).toArray())
          .isEqualTo(WithSums.count(0, 301 * 997));
      System.clearProperty("kernelbind." + setting[0]);
    }
  }

  @Test
  void aModuleHoldsThem(@TempDir Path folder) throws IOException {
    Path file = folder.resolve("maths.kbm");
    Program.of(Maths.class).writeModule(file, List.of(device), false);
    assertThat(scope.bind(Maths.class, Program.module(file)).largest(new int[] {4, 9, 2}))
        .isEqualTo(9);
    WithSums.assertRefused(
        () -> device.bind(Typo.class, Program.module(file)), "write the module again");
  }

  @Test
  void badCallsAreRefused() {
    assertThat(maths.sum(new float[0])).isZero();
    WithSums.assertRefused(() -> maths.largest(new int[0]), "Maths.largest", "empty");
    WithSums.assertRefused(
        () -> maths.axpy(1, new float[2], new float[3]),
        "Maths.axpy",
        "'y'",
        "3 elements",
        "'x' has 2");
  }

  interface Typo extends Binding {
    @Each("(x, y) -> x + z")
    float[] add(float[] x, float[] y);
  }

  interface Wrong extends Binding {
    @Each("x -> x")
    float[] few(float[] x, float[] y);

    @Each("x -> { x += 1; }")
    void readOnly(float[] x);

    @Each("x -> (x")
    float[] open(float[] x);

    @Each("x -> x")
    float single(float[] x);

    @Reduce("x -> x")
    float[] many(float[] x);

    @Each("x * 2")
    float[] headless(float[] x);

    @Each("x -> 1")
    int[] text(String[] x);
  }

  @Test
  void errorsQuoteTheUsersText() {
    var failure = catchThrowableOfType(BuildException.class, () -> device.bind(Typo.class));
    assertThat(failure.getMessage())
        .contains("Typo.add(float[], float[]):1:15: error", "\n(x, y) -> x + z\n              ^")
        .doesNotContain("kernelbind_");
    WithSums.assertRefused(
        () -> device.bind(Wrong.class),
        "has 1 name, and the method has 2",
        "'x': the text writes it",
        "does not match",
        "or use @Reduce",
        "returns one value",
        "an arrow",
        "String has no type");
  }
}
