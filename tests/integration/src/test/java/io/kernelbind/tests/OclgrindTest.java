package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.KernelbindException;
import io.kernelbind.Name;
import io.kernelbind.Over;
import io.kernelbind.Program;
import io.kernelbind.Reduce;
import io.kernelbind.Source;
import io.kernelbind.Split;
import io.kernelbind.testing.Jvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** The faults that Oclgrind finds in a kernel are exceptions of its call. */
@EnabledOnOs(OS.LINUX)
class OclgrindTest {
  private static final Path DRIVER = Path.of("/usr/lib/oclgrind/liboclgrind-rt-icd.so");

  @TempDir Path folder;

  private Jvm underOclgrind(Jvm jvm) throws IOException {
    assumeTrue(Files.exists(DRIVER), "Oclgrind is not installed.");
    Files.writeString(folder.resolve("oclgrind.icd"), DRIVER + "\n");
    return jvm.withoutWitness().environment("OCL_ICD_VENDORS", folder);
  }

  @Test
  void aFaultIsQuotedFromItsOwnLine() throws IOException {
    Files.writeString(folder.resolve("a.h"), "void f(global int *p) {\n  p[50] = 2;\n}");
    Path source =
        Files.writeString(
            folder.resolve("k.cl"),
            """
            #include "a.h"
            kernel void answer(global int *out) { /* a comment */
              if (N == 1) f(out);
              int a = N;
              out[100] = a;
            }
            """);
    underOclgrind(Jvm.of(Quoted.class, source)).succeed();
  }

  static final class Quoted {
    public static void main(String[] arguments) {
      Program program = Program.file(Path.of(arguments[0])).option("-Werror");
      assertThatThrownBy(() -> Programs.answer(program.define("N", 1)))
          .hasMessageFindingMatch("At line 2 .*a\\.h:\\s+.*a\\.h] p\\[50] = 2;");
      assertThatThrownBy(() -> Programs.answer(program.define("N", 2)))
          .hasMessageFindingMatch("At line 5 .*k\\.cl:\\s+out\\[100] = a;");
    }
  }

  record Bounds(int low, int high) {}

  @Source(
      """
      kernel void add(global int *x, int by) {
        x[get_global_id(0)] += x[get_global_id(0) * (1 + by)];
      }
      kernel void race(global int *x) {
        x[0] = get_global_id(0);
      }
      """)
  interface Shifts extends Binding {
    void add(@Over int[] x, int by);

    @Name("add")
    CompletableFuture<Void> later(@Over int[] x, int by);

    @Name("add")
    void split(@Over @Split int[] x, int by);

    void race(@Over int[] x);

    @Reduce(
        value = "x -> (Bounds) {x, x}",
        by = "(Bounds) {min(a.low, b.low), max(a.high, b.high)}")
    Bounds bounds(int[] x);
  }

  private static void readsOutside(ThrowingCallable call) {
    assertThatThrownBy(call)
        .isInstanceOf(KernelbindException.class)
        .hasMessageContainingAll("Invalid read", "At line 2 ", "OclgrindTest$Shifts");
  }

  @Test
  void eachKindOfCallThrowsItsOwnFaultsAndNoOthers() throws IOException {
    // The limit is on what Oclgrind prints.
    underOclgrind(Jvm.of(Faulty.class)).environment("OCLGRIND_MAX_ERRORS", 1).succeed();
  }

  static final class Faulty {
    public static void main(String[] arguments) {
      Device device = Device.best();
      try (Shifts shifts = device.bind(Shifts.class)) {
        readsOutside(() -> shifts.add(new int[2], 1));
        readsOutside(() -> shifts.split(new int[2], 1));
        readsOutside(() -> device.batch(() -> shifts.add(new int[2], 1)));
        readsOutside(
            () -> {
              throw shifts.later(new int[2], 1).handle((none, e) -> e).join();
            });
        shifts.race(new int[2]);
        assertThat(shifts.bounds(new int[] {4, -2, 9})).isEqualTo(new Bounds(-2, 9));

        IntStream.range(0, 6)
            .mapToObj(
                thread ->
                    CompletableFuture.runAsync(
                        () -> takeTurns(shifts, thread), work -> new Thread(work).start()))
            .toList()
            .forEach(CompletableFuture::join);
      }
      try (Shifts shifts = device.isolated(Duration.ofMinutes(1)).bind(Shifts.class)) {
        takeTurns(shifts, 0);
      }
    }

    private static void takeTurns(Shifts shifts, int first) {
      for (int turn = first; turn < first + 30; turn++) {
        int[] x = {1, 2};
        if (turn % 3 == 0) {
          readsOutside(() -> shifts.add(x, 1));
        } else {
          shifts.add(x, 0);
          assertThat(x).containsExactly(2, 4);
        }
      }
    }
  }

  @Test
  void aRaceThrowsWhereOclgrindLooksForThem() throws IOException {
    underOclgrind(Jvm.of(Racy.class)).environment("OCLGRIND_DATA_RACES", 1).succeed();
  }

  static final class Racy {
    public static void main(String[] arguments) {
      try (Shifts shifts = Device.best().bind(Shifts.class)) {
        assertThatThrownBy(() -> shifts.race(new int[2]))
            .isInstanceOf(KernelbindException.class)
            .hasMessageContainingAll("Shifts.race", "data race", "At line 5 ");
        assertThat(shifts.bounds(new int[] {4, -2, 9})).isEqualTo(new Bounds(-2, 9));
      }
    }
  }
}
