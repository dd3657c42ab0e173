package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.kernelbind.Arg;
import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.Each;
import io.kernelbind.InOut;
import io.kernelbind.Kernels;
import io.kernelbind.Over;
import io.kernelbind.Program;
import io.kernelbind.Range;
import io.kernelbind.Source;
import io.kernelbind.Split;
import io.kernelbind.testing.Jvm;
import io.kernelbind.testing.Threads;
import io.kernelbind.testing.Witness;
import io.kernelbind.testing.Witnessed;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * However a kernel asks about its range or its program, a split call gives the whole call's answer.
 */
@Witnessed
class SplitViewTest {
  private static final int LENGTH = 96_000;

  private final Device device = Device.best();

  private static long launches() {
    return Witness.count("calls.clEnqueueNDRangeKernel");
  }

  /** Has the kernel {@code ask} fill an array, of which at most {@code budget} bytes fit. */
  private int[] ask(String source, Range range, String budget) {
    System.setProperty("kernelbind.transfer", "staged");
    System.setProperty("kernelbind.memory", budget);
    int[] x = new int[LENGTH];
    try (Kernels kernels = device.load(Program.of(source))) {
      kernels.kernel("ask").call(range, Arg.split(Arg.out(x)));
    }
    return x;
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "#define GLOBAL(what) get_global_##what(0)\n#define ANSWER GLOBAL(size)",
        "#define ANSWER get_global_\\\nsize(0)",
        "size_t (size)(void) { return get_global_size /* of all */ (0); }\n#define ANSWER size()",
        "#define ASK get_num_groups\n"
            + "#define ANSWER ASK(0) * get_local_size(0) + get_global_offset(0)"
      })
  void theSizeIsTheWholeCallsHoweverItIsSpelt(String definitions) {
    String source =
        definitions + "\nkernel void ask(global int* x) { x[get_global_id(0)] = ANSWER; }";
    assertThat(IntStream.of(ask(source, Range.of(LENGTH), "100k")).distinct())
        .containsExactly(LENGTH);
    assertThat(launches()).isGreaterThan(4);
  }

  /** Small pieces of a long range, whose numbers a compiler must not take to be small too. */
  @ParameterizedTest
  @CsvSource({"1, 96000, 1, 1", "2, 1, 96000, 1", "3, 1, 1, 96000", "3, 40, 40, 60"})
  void farPiecesKnowWhereTheyAre(int dimensions, int width, int height, int depth) {
    String source =
        """
        kernel void ask(global int* x) {
          uint last = get_work_dim() - 1;
          size_t at = (get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) + get_global_id(0);
          x[at] = at + (get_global_size(LAST) >> 16) + get_global_size(LAST) / 1000 + (get_global_id(LAST) >> 16) + get_num_groups(LAST) + last;
        }
        """
            .replace("LAST", String.valueOf(dimensions - 1));
    Range range =
        List.of(
                Range.of(width).local(1),
                Range.of(width, height).local(1, 1),
                Range.of(width, height, depth).local(1, 1, 1))
            .get(dimensions - 1);
    int steps = List.of(width, height, depth).get(dimensions - 1);
    int same = (steps >> 16) + steps / 1000 + steps + dimensions - 1;
    assertThat(ask(source, range, "100k"))
        .isEqualTo(
            IntStream.range(0, LENGTH)
                .map(at -> at + same + at / (LENGTH / steps) / 65_536)
                .toArray());
  }

  @Test
  void aSmallRangeKnowsAFarOffset() {
    String source =
        "kernel void ask(global int* x) { x[0] = get_global_offset(1) >> 17; x[1] ="
            + " get_global_id(1) >> 20; x[2] = get_work_dim(); x[3] = get_group_id(1) +"
            + " get_global_size(1); }";
    int[] x = new int[4];
    try (Kernels kernels = device.load(Program.of(source))) {
      kernels.kernel("ask").call(Range.of(1, 1).offset(0, 5_000_000), x);
    }
    assertThat(x).containsExactly(38, 4, 2, 1);
  }

  @Test
  void aKernelThatUndoesTheCorrectionsRunsWholeOrIsRefused() {
    String source =
        "#undef get_global_size\n"
            + "kernel void ask(global int* x) { x[get_global_id(0)] = get_global_size(0); }";
    assertThatThrownBy(() -> ask(source, Range.of(LENGTH), "100k"))
        .hasMessageContaining("not split");
    System.setProperty("kernelbind.check", "true"); // That splits whatever can be split.
    assertThat(IntStream.of(ask(source, Range.of(LENGTH), "")).distinct()).containsExactly(LENGTH);
  }

  @Test
  void aKernelThatUsesItsGroupNeedsNoLocalSize() {
    String source =
        """
        kernel void ask(global int* x) {
          x[get_group_id(0) * get_local_size(0) + get_local_id(0)] =
              get_local_id(0) + 1000 * get_local_size(0) + 7 * get_num_groups(0) - get_group_id(0);
        }
        """;
    int[] whole = ask(source, Range.of(LENGTH), "");
    assertThat(launches()).isOne();
    assertThat(ask(source, Range.of(LENGTH), "100k")).isEqualTo(whole);
    assertThat(launches()).isGreaterThan(4);
  }

  @Test
  void aPieceHasTheSubGroupsThatItsKernelRequires() {
    assumeTrue(device.extensions().contains("cl_intel_required_subgroup_size"));
    String source =
        "__attribute__((intel_reqd_sub_group_size(8))) kernel void ask(global int* x) {"
            + " x[get_global_id(0)] = sub_group_reduce_add(1); }";
    System.setProperty("kernelbind.check", "true");
    assertThat(IntStream.of(ask(source, Range.of(LENGTH).local(64), "")).distinct())
        .containsExactly(8);
  }

  @Source(
      """
      global int bias = 0;
      kernel void set(int value) { bias = value; }
      kernel void add(global int* x) { x[get_global_id(0)] += bias; }
      kernel void next(global int* x) { *x = atomic_inc(&bias); }
      """)
  interface Globals extends Binding {
    void set(Range range, int value);

    void add(@Over @Split int[] x);

    int next(Range range);
  }

  private Globals bindGlobals() {
    assumeTrue(
        catchThrowable(() -> device.bind(Globals.class).dispose()) == null,
        "needs global variables");
    return device.bind(Globals.class);
  }

  @Test
  void globalVariablesAreABindingsOwnAndEveryCallSeesThem() {
    try (Globals first = bindGlobals();
        Globals second = bindGlobals()) {
      first.set(Range.of(1), 7);
      second.set(Range.of(1), 9);
      int[] x = new int[8 << 20];
      first.add(x);
      assertThat(IntStream.of(x).distinct()).containsExactly(7);
    }
  }

  @Test
  void aKernelWithGlobalVariablesIsNeverRunTwice() throws InterruptedException {
    System.setProperty("kernelbind.transfer", "mapped");
    try (Globals globals = bindGlobals()) {
      Witness.set("fail=50,-59,once,clFinish");
      Threads.run(
          8,
          number -> {
            for (int i = 0; i < 100; i++) {
              Throwable unused = catchThrowable(() -> globals.next(Range.of(1)));
            }
          });
      assertThat(globals.next(Range.of(1))).isEqualTo(800);
    }
  }

  interface Adder extends Binding {
    @Each("(x, y) -> { y += x; }")
    void add(int[] x, @InOut DeviceArray<int[]> y);
  }

  @Test
  void anUnalignedSliceIsCopiedOnceHoweverManyPiecesThereAre() {
    System.setProperty("kernelbind.transfer", "staged");
    int n = 1 << 20;
    System.setProperty("kernelbind.memory", "9m");
    try (Adder adder = device.bind(Adder.class);
        DeviceArray<int[]> y = device.allocate(int[].class, n + 1)) {
      Witness.set("reset");
      adder.add(WithSums.count(0, n), y.slice(1, n));
      assertThat(launches()).isGreaterThan(4);
      assertThat(Witness.count("bytes.copied")).isLessThanOrEqualTo(2L * 4 * n);
      assertThat(y.slice(1, n).read()).isEqualTo(WithSums.count(0, n));
    }
  }

  @Source("kernel void id(global long* out) { *out = get_global_id(0); }")
  interface Ids extends Binding {
    long id(Range range);
  }

  @Test
  void anOffsetIsKeptOrRefused() {
    assertThat(Jvm.of(WideOffsets.class).witness("gpu").succeed()).contains("refused 2147483648");
    WideOffsets.main(new String[0]);
  }

  static class WideOffsets {
    public static void main(String[] args) {
      try (Ids ids = Device.best().bind(Ids.class)) {
        assertThat(ids.id(Range.of(1).offset(Integer.MAX_VALUE))).isEqualTo(Integer.MAX_VALUE);
        for (long offset : new long[] {1L << 31, (1L << 32) + 5}) {
          try {
            assertThat(ids.id(Range.of(1).offset(offset))).isEqualTo(offset);
          } catch (IllegalArgumentException e) {
            assertThat(e).hasMessageContainingAll("offset", "2147483647 at most");
            System.out.println("refused " + offset);
          }
        }
      }
    }
  }
}
