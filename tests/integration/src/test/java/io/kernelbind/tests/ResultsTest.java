package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.kernelbind.Arg;
import io.kernelbind.Binding;
import io.kernelbind.DeviceArray;
import io.kernelbind.DeviceImage;
import io.kernelbind.Kernels;
import io.kernelbind.Name;
import io.kernelbind.Over;
import io.kernelbind.Program;
import io.kernelbind.Range;
import io.kernelbind.Rect;
import io.kernelbind.Scope;
import io.kernelbind.Source;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Methods with an implied range, a result, rows or an optional pointer. */
class ResultsTest extends WithSums {
  record Pair(int low, int high) {}

  @java.lang.annotation.Retention(java.lang.annotation.RetentionPolicy.RUNTIME)
  @interface Nullable {}

  @Source(
      """
      typedef struct { int low, high; } Pair;
      #define AT ((get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) + get_global_id(0))
      kernel void place(global int* x) { x[AT] += get_global_id(0) + 10 * get_global_id(1) + 100 * get_global_id(2); }
      kernel void twice(global const int* x, global int* y) { y[AT] += 2 * x[AT]; }
      kernel void swap(global const int2* x, global int2* y) { y[AT] = x[AT].yx; }
      kernel void above(global const int* x, int limit, global int* n) { if (x[AT] > limit) atomic_inc(n); }
      kernel void bounds(global const int* x, global Pair* p) { atomic_min(&p->low, x[AT]); atomic_max(&p->high, x[AT]); }
      kernel void pairs(global const int* x, global Pair* p) { p[AT].low = -x[AT]; p[AT].high = x[AT]; }
      kernel void flip(global Pair* p) { Pair q = {p[AT].high, p[AT].low}; p[AT] = q; }
      kernel void ids(global int* y) { y[AT] = AT; }
      kernel void maybe(global int* x, global const int* add) { x[AT] += add ? add[0] : -1; }
      kernel void wide(long a, uchar b, double c, global long* y) { *y = a + b + c; }
      """)
  interface Brief extends Binding {
    void place(@Over int[] x);

    void place(@Over int[][] x);

    void place(@Over int[][][] x);

    int[] twice(@Over int[] x);

    int[][] twice(@Over int[][] x);

    void twice(@Over int[][] x, int[] y);

    DeviceArray<int[]> twice(@Over DeviceArray<int[]> x);

    @Name("twice")
    CompletableFuture<int[]> twiceLater(@Over int[] x);

    @Name("twice")
    CompletableFuture<DeviceArray<int[]>> twiceLater(@Over DeviceArray<int[]> x);

    int[] swap(@Over int[] x);

    int above(@Over int[] x, int limit);

    @Name("above")
    CompletableFuture<Integer> aboveLater(@Over int[] x, int limit);

    Pair bounds(@Over int[] x);

    Pair[][] pairs(@Over int[][] x);

    void flip(@Over Pair[][] p);

    int[][] ids(Range range);

    @Name("ids")
    int[] flatIds(Range range);

    void maybe(@Over int[] x, @Nullable int[] add);

    @Name("maybe")
    void surely(@Over int[] x, Object add);

    long wide(Range range, Object a, Object b, Object c);
  }

  Brief kernels;

  @BeforeEach
  void bindShortMethods() {
    kernels = own(device.bind(Brief.class));
  }

  @Test
  void anArgumentGivesTheRange() {
    int[] row = new int[3];
    int[][] plane = new int[2][3];
    int[][][] volume = new int[2][1][2];
    kernels.place(row);
    kernels.place(plane);
    kernels.place(volume);
    kernels.place(new int[0][]);
    assertThat(row).containsExactly(0, 1, 2);
    assertThat(plane).isDeepEqualTo(new int[][] {{0, 1, 2}, {10, 11, 12}});
    assertThat(volume).isDeepEqualTo(new int[][][] {{{0, 1}}, {{100, 101}}});
    assertThat(kernels.swap(new int[] {1, 2, 3, 4})).containsExactly(2, 1, 4, 3);
  }

  @Test
  void theLastParameterIsReturnedAndStartsAsZeros() {
    assertThat(kernels.twice(new int[] {1, 2})).containsExactly(2, 4);
    assertThat(kernels.twice(new int[][] {{1, 2}, {3, 4}}))
        .isDeepEqualTo(new int[][] {{2, 4}, {6, 8}});
    assertThat(kernels.above(count(0, 100), 89)).isEqualTo(10);
    assertThat(kernels.bounds(new int[] {3, -7, 5})).isEqualTo(new Pair(-7, 5));
    assertThat(kernels.bounds(new int[0])).isEqualTo(new Pair(0, 0));
    assertThat(kernels.ids(Range.of(2, 3))).isDeepEqualTo(new int[][] {{0, 1}, {2, 3}, {4, 5}});
    assertThat(own(kernels.twice(onDevice(5, 6))).read()).containsExactly(10, 12);
    Pair[][] pairs = kernels.pairs(new int[][] {{1}, {2}});
    kernels.flip(pairs);
    assertThat(pairs).isDeepEqualTo(new Pair[][] {{new Pair(1, -1)}, {new Pair(2, -2)}});
  }

  @Test
  void futuresGiveResults() {
    assertThat(kernels.twiceLater(new int[] {4}).join()).containsExactly(8);
    assertThat(kernels.aboveLater(count(0, 10), 6).join()).isEqualTo(3);
    assertThat(own(kernels.twiceLater(onDevice(7)).join()).read()).containsExactly(14);
  }

  @Test
  void inABatchAResultWaitsAndRowsStayOnTheDevice() {
    int[] x = new int[4];
    int[][] rows = new int[2][2];
    device.batch(
        () -> {
          for (int round = 1; round <= 3; round++) {
            kernels.place(x);
            kernels.place(rows);
            assertThat(kernels.bounds(x).high()).isEqualTo(3 * round);
          }
          assertThat(x).containsOnly(0);
          assertRefused(() -> kernels.place(rows[1]), "overlaps");
        });
    assertThat(x).containsExactly(0, 3, 6, 9);
    assertThat(rows).isDeepEqualTo(new int[][] {{0, 3}, {30, 33}});
  }

  @Test
  void badRowsAndResultsAreRefusedWithTheirRemedy() {
    int[] row = {1};
    assertRefused(
        () -> kernels.place(new int[][] {{1}, {2, 3}}), "Brief.place", "'x'", "ragged", "row 1");
    assertRefused(() -> kernels.place(new int[][] {{1}, null}), "row 1 is null");
    assertRefused(() -> kernels.place(new int[][] {row, row}), "one row twice");
    assertRefused(() -> kernels.twice(new int[][] {row}, row), "overlaps");
    assertRefused(() -> kernels.ids(Range.of(4)), "Brief.ids", "1 dimension");
    assertRefused(() -> kernels.flatIds(Range.of(1L << 31)), "result", "DeviceArray");
  }

  @Test
  void aPointerMayBeNullWhereItIsMarked() {
    int[] x = {10};
    kernels.maybe(x, null);
    kernels.maybe(x, new int[] {5});
    kernels.surely(x, Arg.none());
    assertThat(x).containsExactly(13);
    assertRefused(() -> kernels.surely(x, null), "'add'", "@Nullable", "Arg.none()");
  }

  @Test
  void numbersAreConvertedWhereNothingIsLost() {
    assertThat(kernels.wide(Range.of(1), 1, 255, 2f)).isEqualTo(258);
    assertRefused(() -> kernels.wide(Range.of(1), 1, 256, 2f), "'b'");
    assertRefused(() -> kernels.wide(Range.of(1), 1.5, 1, 2f), "'a'");
    DeviceArray<byte[]> bytes = own(device.allocate(byte[].class, 1));
    bytes.fill(255);
    assertThat(bytes.read()).containsExactly(-1);
    assertRefused(() -> bytes.fill(256), "256");
  }

  @Test
  void aSliceMayStartAnywhere() {
    for (DeviceArray<int[]> array : List.of(onDevice(count(0, 6)), onHost(count(0, 6)))) {
      sums.add(array.slice(1, 2), array.slice(3, 2), 2, 100);
      sums.bump(Range.of(1), Arg.out(array.slice(5, 1)), 1, 7);
      assertThat(array.read()).containsExactly(0, 1, 2, 101, 102, 7);
    }
  }

  @Test
  void rectanglesAreReadAndWritten() {
    for (DeviceArray<int[]> whole : List.of(onDevice(count(-1, 25)), onHost(count(-1, 25)))) {
      DeviceArray<int[]> array = whole.slice(1, 24);
      int[] part = new int[4];
      array.read(Rect.of(2, 1, 2, 2), 4, part);
      assertThat(part).containsExactly(6, 7, 10, 11);
      array.write(Rect.of(1, 2, 0, 2, 1, 2), 4, 3, part);
      assertThat(array.slice(8, 16).read())
          .containsExactly(8, 6, 7, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 10, 11, 23);
      assertRefused(() -> array.read(Rect.of(3, 0, 2, 2), 4, part), "does not lie within 4x6");
      assertRefused(() -> array.read(Rect.of(0, 0, 1, 2), 4, part), "8 bytes", "16");
    }
    DeviceImage image =
        own(
            device.allocateImage(
                DeviceImage.Shape.of2D(3, 2),
                DeviceImage.Order.RGBA,
                DeviceImage.Channel.UNORM_INT8));
    image.write(Rect.of(1, 0, 1, 2), new int[] {5, 6});
    int[] pixels = new int[2];
    image.read(Rect.of(0, 1, 2, 1), pixels);
    assertThat(pixels).containsExactly(0, 6);
  }

  @Test
  void aScopeDisposesOfWhatItMadeAndOfResults() {
    DeviceArray<int[]> kept;
    DeviceArray<int[]> middle;
    Brief scoped;
    Scope scope = device.scope();
    try (scope) {
      scoped = scope.bind(Brief.class);
      middle = scoped.twice(scope.upload(new int[] {1, 2}).slice(1, 1));
      kept = own(scope.keep(scoped.twice(middle)));
      assertRefused(() -> scope.keep(kept), "not in this scope");
    }
    assertThat(kept.read()).containsExactly(8);
    assertDisposed(middle::read);
    assertDisposed(() -> scoped.twice(new int[1]));
    assertThatIllegalStateException()
        .isThrownBy(() -> scope.upload(new int[1]))
        .withMessageContaining("closed");
  }

  interface Wrong extends Binding {
    void place(int[] x);

    void twice(Range range, @Over int[] x, int[] y);

    float above(@Over int[] x, int limit);

    int[][] swap(@Over int[] x);

    String bounds(@Over int[] x);

    int maybe(@Over int[] x);
  }

  @Test
  void aScopeTakesLoadedProgramsAndImagesToo() {
    assumeTrue(device.hasImages());
    long before = device.usage().objects();
    Scope scope = device.scope();
    Kernels loaded = scope.load(Program.of("kernel void nothing() {}"));
    scope.allocateHost(int[].class, 1);
    scope.allocateImage(
        DeviceImage.Shape.of2D(2, 2), DeviceImage.Order.RGBA, DeviceImage.Channel.FLOAT);
    scope.dispose();
    assertThatThrownBy(() -> loaded.kernel("nothing")).hasMessageContaining("disposed");
    assertThat(device.usage().objects()).isEqualTo(before);
  }

  @Test
  void bindListsEveryWrongShortForm() {
    assertRefused(
        () -> device.bind(Wrong.class, Program.of(Brief.class)),
        "marked @Over",
        "range twice",
        "its result 'n'",
        "has 1 dimension",
        "cannot return String",
        "cannot write");
  }
}
