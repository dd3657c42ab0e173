package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.kernelbind.Arg;
import io.kernelbind.DeviceArray;
import io.kernelbind.HostArray;
import io.kernelbind.Kernel;
import io.kernelbind.KernelbindException;
import io.kernelbind.Program;
import io.kernelbind.Range;
import io.kernelbind.testing.Scale;
import java.lang.reflect.Array;
import java.nio.IntBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Checked mode names the kernel, the argument and the first offset, and keeps the harm in. */
class CheckedModeTest extends WithSums {
  private Sums checked;

  @BeforeEach
  void bindChecked() {
    System.setProperty("kernelbind.check", "true");
    checked = own(device.bind(Sums.class));
  }

  private static void assertReported(ThrowingCallable call, String... words) {
    assertThatExceptionOfType(KernelbindException.class)
        .isThrownBy(call)
        .withMessageContainingAll(words);
  }

  @Test
  void aRangeOf64OverFourElementsIsReportedAndHarmsNothing() {
    int[] array = count(1, 64);
    IntBuffer direct = direct(array);
    DeviceArray<int[]> resident = onDevice(array);
    HostArray<int[]> host = onHost(array);
    int[] four = count(1, 4);
    for (Object data :
        List.of(
            four,
            IntBuffer.wrap(array, 0, 4),
            direct.slice(0, 4),
            resident.slice(0, 4),
            host.slice(0, 4))) {
      assertReported(
          () -> checked.bump(data, 64, 1),
          "kernel bump",
          "outside 'data'",
          "element 4 ",
          "offset 16)",
          "of 4 elements");
    }
    assertThat(List.of(array, contents(direct), resident.read(), host.read()))
        .containsOnly(count(1, 64));

    checked.bump(four, 4, 1);
    assertThat(four).containsExactly(2, 3, 4, 5);
  }

  @Test
  void theGuiltyArgumentIsNamedWhateverItsSize() {
    assertReported(() -> checked.add(new int[9], new int[7], 9, 1), "'out'", "element 7 ");
    assertReported(() -> checked.add(new int[4], new int[4], 64, 0), "'out'", "element 4 ");
    assertReported(() -> checked.bump(new int[0], 1, 1), "'data'", "element 0 ");
    assertReported(() -> checked.bump(new int[4], 1_000_000, 1), "element 4 ");
    assertReported(() -> checked.invert(Range.of(4), new byte[3]), "'x'", "element 3 ");
    assertReported(() -> checked.twice(Range.of(1).offset(900), new float[4]), "element 900 ");
  }

  @Test
  void aWriteBeforeTheStartIsReported() {
    String source = "kernel void poke(global long* x, int at) { x[at] = 0; }";
    Kernel poke = own(device.load(Program.of(source))).kernel("poke");
    assertReported(() -> poke.call(Sums.ONE, new long[4], -2), "element -2 ", "offset -16)");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "float; *out + x[i]; 0; 3; 3",
        "float; *out + x[i]; -2; 2; -2",
        "float; *out + 0 * x[i]; 0; 4; 4",
        "float; fmax(*out, x[i]); 0; 3; 3",
        "float; fmin(*out - 9, x[i]); 0; 3; 3",
        "int; *out + x[i]; 0; 700; 700",
        "int; max(*out, x[i]); 0; 3; 3",
        "int; *out + table[x[i]]; 0; 3; 3",
        "long; *out + table[x[i]]; -1; 2; -1",
        "char; *out ^ x[i]; 0; 3; 3"
      })
  void aReadThatChangesTheResultIsReported(String type, String step, int from, int to, int far) {
    assumeFalse(Scale.isOnRusticl() && step.contains("0 *"), "Mesa takes 0 * NaN for 0");
    String source =
        """
        kernel void fold(global const int* table, global const T* x, int from, int to, global T* out) {
          for (int i = from; i <= to; i++) *out = %s;
        }
        """;
    Program program = Program.of(source.formatted(step).replace("T*", type + "*"));
    Kernel fold = own(device.load(program)).kernel("fold");
    Object x =
        switch (type) {
          case "float" -> new float[] {1, 2, 3};
          case "long" -> new long[] {1, 2, 3};
          case "char" -> new byte[] {1, 2, 3};
          default -> new int[] {1, 2, 3};
        };
    Object out = Array.newInstance(x.getClass().componentType(), 1);
    assertReported(
        () -> fold.call(Sums.ONE, count(5, 4), x, from, to, out),
        "kernel fold read outside 'x'",
        "element " + far + " ",
        "of 3 elements");
    assertThat(Array.getDouble(out, 0)).isZero();
    fold.call(Sums.ONE, count(5, 4), x, 0, 2, out);
  }

  @Test
  void resultsThatDifferFromRunToRunRaiseNoAlarm() {
    String source =
        "kernel void draw(global int* next, global int* y) { y[get_global_id(0)] ="
            + " atomic_inc(next); }";
    Kernel draw = own(device.load(Program.of(source))).kernel("draw");
    for (int n = 1 << 8; n <= 1 << 16; n *= 2) {
      int[] next = {0};
      int[] y = new int[n];
      draw.call(Range.of(n).local(16), next, y);
      assertThat(next).containsExactly(n);
      assertThat(IntStream.of(y).sorted().toArray()).isEqualTo(count(0, n));
    }
  }

  @Test
  void aWriteToAnInputIsReported() {
    int[] data = {5, 6, 0};
    for (Object memory : List.of(data, onDevice(data))) {
      assertReported(
          () -> checked.add(new int[] {5, 6, 7}, Arg.in(memory), 3, 0),
          "kernel add",
          "input 'out'",
          "element 2 ");
    }
    assertThat(data).containsExactly(5, 6, 0);
  }

  @Test
  void aReportFailsAFutureOrAWholeBatch() {
    int[] innocent = {1};
    CompletableFuture<Void> call = checked.lateAsync(Sums.ONE, innocent, new int[0], 1, 1);
    assertThatThrownBy(call::join)
        .hasCauseInstanceOf(KernelbindException.class)
        .hasMessageContaining("'out'");

    Runnable calls =
        () -> {
          checked.bump(innocent, 1, 1);
          checked.bump(new int[4], 64, 1);
        };
    assertReported(() -> device.batch(calls), "outside 'data'");
    assertThat(innocent).containsExactly(1);
  }

  @Test
  void javaThatChangesMemoryOfABatchIsReported() {
    for (IntBuffer data : List.of(IntBuffer.wrap(new int[2]), direct(0, 0))) {
      Runnable calls =
          () -> {
            checked.bump(data, 2, 1);
            data.put(1, 9);
          };
      assertReported(() -> device.batch(calls), "Sums.bump", "'data'", "Java changed");
      assertThat(contents(data)).containsExactly(0, 9);
    }
  }

  @Test
  void rightKernelsGiveTheSameResults() {
    int[] x = {1};
    HostArray<int[]> host = onHost(7, 7);
    checked.both(Sums.ONE, x, x);
    device.batch(
        () -> {
          checked.add(x, Arg.out(host), 1, 1);
          checked.add(host, x, 1, 100);
        });
    checked.lateAsync(x, x, 1000).join();
    assertThat(host.read()).containsExactly(21, 0);
    assertThat(x).containsExactly(1121);
  }
}
