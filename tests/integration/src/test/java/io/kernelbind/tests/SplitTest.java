package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.kernelbind.Arg;
import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.HostArray;
import io.kernelbind.KernelbindException;
import io.kernelbind.Local;
import io.kernelbind.Out;
import io.kernelbind.Over;
import io.kernelbind.Profile;
import io.kernelbind.Range;
import io.kernelbind.Reduce;
import io.kernelbind.Scope;
import io.kernelbind.Source;
import io.kernelbind.Split;
import io.kernelbind.Usage;
import io.kernelbind.testing.Await;
import io.kernelbind.testing.Drivers;
import io.kernelbind.testing.InProcess;
import io.kernelbind.testing.Jdk;
import io.kernelbind.testing.Jvm;
import io.kernelbind.testing.Scale;
import io.kernelbind.testing.Witness;
import io.kernelbind.testing.Witnessed;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A split call gives what the whole call does, whatever the pieces. */
@Witnessed
@Timeout(value = 300, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class SplitTest {
  static final String SOURCE =
      """
      size_t at(long z) { return (z * get_global_size(1) + get_global_id(1)) * get_global_size(0) + get_global_id(0); }
      kernel void line(global const int* x, global int* y, global int* both, int halo, int n) {
        int i = get_global_id(0);
        if (i >= n) return;
        y[i] += x[max(i - halo, 0)] + 3 * x[min(i + halo, n - 1)] + i;
        both[i] = both[i] * 5 + get_global_size(0);
      }
      kernel void plane(global const int* x, global int* y, global int* count, local int* tile) {
        size_t w = get_global_size(0), row = get_group_id(1) * get_local_size(1) + get_local_id(1);
        size_t own = get_local_id(1) * get_local_size(0) + get_local_id(0), i = get_global_id(0) - get_global_offset(0);
        tile[own] = x[row * w + i];
        barrier(CLK_LOCAL_MEM_FENCE);
        y[row * w + i] = tile[own ^ 5] + 7 * get_num_groups(1) + get_work_dim() + get_global_id(2) + get_global_id(0);
        atomic_inc(count);
      }
      kernel void volume(global const int* x, global int* y) {
        long z = get_global_id(2), depth = get_global_size(2);
        y[at(z)] = x[at(max(z - 1, 0L))] - x[at(min(z + 1, depth - 1))] + get_global_offset(0);
      }
      kernel void ids(global int* y) { y[get_global_id(0)] = get_global_id(0); }
      kernel void stray(global int* y) { y[min(get_global_id(0) + 1, get_global_size(0) - 1)] = 1; }
      kernel void grouped(global int* y) { y[get_global_id(0)] = get_local_id(0); }
      kernel void slow(global int* y, int turns) {
        uint noise = get_global_id(0) + 1;
        for (int i = 0; i < turns; i++) { noise ^= noise << 13; noise ^= noise >> 17; noise ^= noise << 5; }
        y[get_global_id(0)] = noise | 1;
      }
      """;

  @Source(SOURCE)
  interface Pieces extends Binding {
    void line(Range range, Object x, Object y, Object both, int halo, int n);

    void plane(Range range, @Split int[][] x, @Split @Out int[][] y, @Out int[] count, Local tile);

    int[][][] volume(@Over int[][][] x);

    void volume(@Over @Split(halo = 1) int[][][] x, @Split @Out int[][][] y);

    void ids(Range range, @Split @Out int[] y);

    void ids(@Over @Split @Out HostArray<int[]> y);

    void stray(@Over @Split int[] y);

    void grouped(Range range, @Split int[] y);

    CompletableFuture<Void> slow(@Over @Split int[] y, int turns);
  }

  final Device device = Device.best();
  final Scope scope = device.scope();

  @AfterEach
  void close() {
    scope.close();
  }

  private Pieces bind(String budget, String way) {
    System.setProperty("kernelbind.memory", budget);
    System.setProperty("kernelbind.transfer", way);
    return scope.bind(Pieces.class);
  }

  private static long launches() {
    return Witness.count("calls.clEnqueueNDRangeKernel");
  }

  static void checkLines(Pieces pieces, Random random, int rounds) {
    for (int round = 0; round < rounds; round++) {
      int n = 20_000 + random.nextInt(20_000);
      int halo = random.nextInt(3) * random.nextInt(200);
      int[] x = random.ints(n).toArray();
      int[] y = random.ints(n).toArray();
      int[] both = x.clone();
      IntBuffer direct = WithSums.direct(x);
      pieces.line(
          Range.of(n).local(64).roundedUp(),
          Arg.split(round % 2 == 0 ? x : direct, halo),
          Arg.split(Arg.out(y)),
          Arg.split(both),
          halo,
          n);
      assertThat(y)
          .isEqualTo(
              IntStream.range(0, n)
                  .map(i -> x[Math.max(i - halo, 0)] + 3 * x[Math.min(i + halo, n - 1)] + i)
                  .toArray());
      assertThat(both).isEqualTo(IntStream.of(x).map(v -> 5 * v + (n + 63) / 64 * 64).toArray());
    }
  }

  @ParameterizedTest
  @CsvSource({"6k, staged", "40k, shared", "200k, staged", "150k, chunked"})
  void idsHalosAndShortLastPieces(String budget, String way) {
    Pieces pieces = bind(budget, way);
    checkLines(pieces, new Random(budget.hashCode()), Scale.of(4, 50));
    assertThat(launches()).isGreaterThan(4L * Scale.of(4, 50));
    assertThat(pieces.profile().calls()).isEqualTo(Scale.of(4, 50));
  }

  @Test
  void checkedModeFitsItsGuardsIntoTheBudget() {
    System.setProperty("kernelbind.check", "true");
    int[] y = new int[1 << 20];
    bind("2m", "").ids(Range.of(y.length), y);
    assertThat(y).isEqualTo(WithSums.count(0, y.length));
  }

  @Test
  void groupsLocalMemoryAndAWholeOutputAreAsInTheWholeCall() {
    var random = new Random(2);
    int[][] x = Stream.generate(() -> random.ints(64).toArray()).limit(500).toArray(int[][]::new);
    int[][] whole = new int[500][64];
    int[][] pieced = new int[500][64];
    int[] count = {9};
    Range range = Range.of(64, 500).local(8, 4).offset(3, 0);
    bind("", "").plane(range, x, whole, count, Local.elements(32));
    bind("64k", "").plane(range, x, pieced, count, Local.elements(32));
    assertThat(pieced).isDeepEqualTo(whole);
    assertThat(count).containsExactly(64 * 500);
  }

  @Test
  void aVolumeSeesItsWholeDepth() {
    int[][][] x = new int[97][8][32];
    Stream.of(x)
        .flatMap(Stream::of)
        .forEach(row -> Arrays.setAll(row, i -> System.identityHashCode(row) * i));
    int[][][] whole = bind("", "").volume(x);
    int[][][] pieced = new int[97][8][32];
    bind("32k", "").volume(x, pieced);
    assertThat(pieced).isDeepEqualTo(whole);
  }

  @Test
  void aHostArrayMovesInPiecesWithinTheBudget() {
    Pieces pieces = bind("1200k", "staged");
    HostArray<int[]> y = scope.allocateHost(int[].class, 1 << 18);
    pieces.ids(y);
    assertThat(launches()).isGreaterThan(4);
    assertThat(y.read()).isEqualTo(WithSums.count(0, 1 << 18));
  }

  @Test
  void hostArraysThatFitMoveInABurst() {
    Pieces pieces = bind("", "staged");
    int n = 1 << 20;
    HostArray<int[]> both = scope.allocateHost(int[].class, n);
    HostArray<int[]> y = scope.allocateHost(int[].class, n);
    // Only the first call is tried.
    for (int call = 0; call < 2; call++) {
      both.fill(1);
      y.fill(9);
      Witness.set("reset");
      pieces.line(
          Range.of(n).local(64),
          WithSums.count(0, n),
          Arg.split(Arg.out(y)),
          Arg.split(both),
          0,
          n);
    }
    assertThat(launches()).isEqualTo(4);
    assertThat(y.read()).isEqualTo(IntStream.range(0, n).map(i -> 5 * i).toArray());
    assertThat(IntStream.of(both.read()).distinct()).containsExactly(5 + n);
  }

  @Test
  void aSmallCallIsNotSplit() {
    bind("", "staged").ids(Range.of(4096), new int[4096]);
    assertThat(launches()).isOne();
  }

  @Test
  void whatCannotBeSplitSaysWhy() {
    Pieces pieces = bind("16k", "staged");
    int[] y = new int[1 << 14];
    WithSums.assertRefused(() -> pieces.ids(Range.of(1000), y), "'y'", "16384 elements", "1000");
    WithSums.assertRefused(() -> pieces.ids(Range.of(2).local(1), y), "32768", "16384");
    WithSums.assertRefused(
        () -> pieces.line(Range.of(y.length), Arg.split(y, 1), Arg.split(y), Arg.none(), 0, 0),
        "halo",
        "written");
    assertThatThrownBy(() -> pieces.ids(Range.of(y.length - 300).offset(300), y))
        .hasMessageContaining("offset");
    assertThatThrownBy(() -> device.batch(() -> pieces.ids(Range.of(y.length), y)))
        .hasMessageContaining("in a batch");
    pieces.grouped(Range.of(y.length).local(64), y);
    assertThat(y).isEqualTo(IntStream.range(0, y.length).map(i -> i % 64).toArray());
    bind("", "staged").ids(Range.of(y.length - 1).offset(1), y);
    assertThat(y).isEqualTo(WithSums.count(0, y.length));
  }

  @Test
  void checkedModeReportsAWriteOutsideAShare() {
    System.setProperty("kernelbind.check", "true");
    assertThatThrownBy(() -> bind("", "").stray(new int[1024]))
        .isInstanceOf(KernelbindException.class)
        .hasMessageContainingAll("wrote outside 'y'", "piece for steps 0 to ");
  }

  @Test
  void cancellingStopsItBetweenPiecesAndOthersGetTheirTurn() {
    Pieces pieces = bind("64k", "staged");
    int[] y = new int[1 << 22];
    CompletableFuture<Void> call = pieces.slow(y, 5000);
    long tried = launches();
    Await.until("some pieces have run", () -> launches() > tried + 3);
    int[] other = new int[64];
    pieces.ids(Range.of(64), other);
    assertThat(other).isEqualTo(WithSums.count(0, 64));
    assertThat(call.cancel(false)).isTrue();
    long launched = launches();
    assertThat(y[y.length - 1]).isZero();
    assertThat(device.memoryAvailable()).isEqualTo(64 << 10);
    Arrays.fill(y, -1);
    pieces.dispose();
    assertThat(launches()).isEqualTo(launched);
    assertThat(IntStream.of(y).distinct()).containsExactly(-1);
  }

  @Test
  void theProfileShowsPiecesThatOverlapAndHintsWhereThereAreNone() {
    System.setProperty("kernelbind.profile", "true");
    Pieces pieces = bind("", "staged");
    int n = 1 << 22;
    int[] x = new int[n];
    Range range = Range.of(n).local(64);
    pieces.line(range, Arg.split(x), Arg.split(new int[n]), Arg.split(new int[n]), 0, n);
    List<Profile.Event> events = pieces.profile().latest().get(0).events();
    assertThat(events)
        .filteredOn(event -> event.kind() == Profile.Event.Kind.UPLOAD)
        .anyMatch(
            up ->
                events.stream()
                    .anyMatch(
                        down ->
                            down.kind() == Profile.Event.Kind.DOWNLOAD
                                && down.start() < up.end()
                                && up.start() < down.end()));
    assertThat(pieces.profile().hints()).isEmpty();
    Await.until(
        "a hint",
        () -> {
          pieces.line(range, x, new int[n], new int[n], 0, 0);
          return pieces.profile().hints().toString().contains("@Split");
        });
  }

  @Test
  @InProcess("a helper registers no Java array")
  void registeredArraysMoveInPiecesToo() {
    assumeTrue(Drivers.isPoclOrNvidia(device));
    for (Jdk jdk : List.of(Jdk.oldest(), Jdk.newest())) {
      Jvm jvm = Jvm.of(Registered.class).on(jdk).uncheckedJni().flags("-XX:+UseG1GC");
      jvm.witness("gpu").property("kernelbind.transfer", "registered").succeed();
    }
  }

  static class Registered {
    public static void main(String[] args) {
      int n = 3 << 20;
      int[] x = WithSums.count(0, n);
      int[] y = new int[n];
      int[] both = new int[n];
      try (Pieces pieces = Device.best().bind(Pieces.class)) {
        for (int round = 0;
            round < 12 || Device.best().usage().objects(Usage.Kind.PINNED_ARRAY) < 3;
            round++) {
          assertThat(round).isLessThan(500);
          Arrays.fill(both, round);
          pieces.line(
              Range.of(n).local(64), Arg.split(x), Arg.split(Arg.out(y)), Arg.split(both), 0, n);
          for (int i = 0; i < n; i++) {
            if (y[i] != 5 * i || both[i] != 5 * round + n) {
              throw new AssertionError("element " + i);
            }
          }
          // With no argument that is both read and written, all the pieces may be queued at once.
          Arrays.fill(y, -1);
          pieces.line(
              Range.of(n).local(64),
              Arg.split(x, 2),
              Arg.split(Arg.out(y)),
              Arg.split(Arg.out(both)),
              2,
              n);
          assertThat(IntStream.range(2, n - 2).allMatch(i -> y[i] == 5 * i + 4 && both[i] == n))
              .isTrue();
          if (round == 8) {
            System.gc();
          }
        }
      }
      Witness.assertClean();
    }
  }

  @Test
  @InProcess("isolated devices do not share a call")
  void twoDevicesShareACall() {
    assumeTrue(Drivers.isPocl(device));
    String kind = device.name().startsWith("pthread") ? "pthread" : "cpu";
    Jvm jvm = Jvm.of(TwoDevices.class).environment("POCL_DEVICES", kind + " " + kind);
    jvm.property("kernelbind.memory", "200k").witness("").succeed();
  }

  static class TwoDevices {
    interface Summer extends Binding {
      @Reduce("x -> sin(x)")
      float sum(float[] x);
    }

    public static void main(String[] args) {
      List<Device> devices = Device.all().stream().filter(Drivers::isPocl).toList();
      float[] x = new float[1_000_003];
      Arrays.fill(x, 0.1f);
      try (Pieces pieces = Device.bind(devices, Pieces.class);
          Summer one = devices.get(0).bind(Summer.class)) {
        checkLines(pieces, new Random(3), 3);
        assertThat(devices).hasSize(2).allMatch(it -> it.usage().peakBytes() > 0);
        float expected = one.sum(x);
        try (Summer both = Device.bind(devices, Summer.class)) {
          assertThat(both.sum(x)).isEqualTo(expected);
        }
      }
      Witness.assertClean();
    }
  }
}
