package io.kernelbind.tuner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.KernelbindException;
import io.kernelbind.Program;
import io.kernelbind.Range;
import io.kernelbind.Source;
import io.kernelbind.testing.Jvm;
import io.kernelbind.testing.Threads;
import io.kernelbind.testing.Witnessed;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Witnessed
class TunerTest {
  private static final String SOURCE =
      """
      kernel void twice(global float* x) {
        int i = get_global_id(0);
      #if FAULT == 1
        does not build
      #elif FAULT == 2
        x[i] += 1;
      #elif FAULT == 3
        x[1L << 45] = 1;
      #elif FAULT == 4
        while (((volatile global float*)x)[i] >= 0) {}
      #endif
        float idle = x[i];
        for (int turn = 0; turn < DELAY; turn++) idle = sin(idle);
        if (idle > 1e30f) return;
        x[i] *= 2;
      }
      """;

  @Source(
      value = SOURCE,
      defines = {"FAULT=0", "DELAY=0"})
  interface Doubler extends Binding {
    void twice(Range range, float[] x);
  }

  private static final Range RANGE = Range.of(64);

  private final Device device = Device.best();
  private final float[] x = ones(64);
  private final AtomicInteger runs = new AtomicInteger();
  @TempDir Path folder;

  @Test
  void theManualsExample() {
    Tuning tuning =
        Tuner.of(device, Doubler.class)
            .define("DELAY", 5_000, 0)
            .localX(8, 16, 32)
            .where(choice -> choice.get("local.x") != 16)
            .arrays(x)
            .keepIn(folder.resolve("tuning.txt"))
            .tune((doubler, choice) -> doubler.twice(choice.local(RANGE), x));
    try (Doubler doubler = device.bind(Doubler.class, tuning.best().program())) {
      doubler.twice(tuning.best().local(RANGE), x);
    }
    assertThat(x).as("every run started afresh, and the array was given back").containsOnly(2);
    assertThat(tuning.best().get("DELAY")).isZero();
    assertThat(tuning.trials()).hasSize(4).allMatch(trial -> trial.time().isPresent());
    assertThat(tuning.toString().lines().findFirst().orElseThrow())
        .contains(" us  DELAY=0 local.x=");
  }

  @Test
  void whatFailsIsLeftOutWithItsReason() {
    Tuning tuning =
        tune(
            tuner(device).define("FAULT", 1, 2, 0).localX(8, 7).reference(() -> Arrays.fill(x, 2)));
    assertThat(tuning.best()).hasToString("FAULT=0 local.x=8");
    assertThat(tuning.toString())
        .containsPattern("FAULT=1 local.x=8: Cannot build.*does")
        .contains("FAULT=2 local.x=8: it differs from the reference: arrays[0][0] is 4.0, not 2.0")
        .containsPattern("FAULT=0 local.x=7: .*64");
    assertThatThrownBy(() -> tune(tuner(device).define("FAULT", 1)))
        .isInstanceOf(KernelbindException.class)
        .hasMessageContaining("every choice");
  }

  @Test
  void theReferenceIsTheFirstChoiceThatRunsAndAgreesWithItself() {
    for (int more = 1; more < 5; more++) {
      int[] sizes = IntStream.of(7, 8, 16, 32, 64, 4).limit(2 + more).toArray();
      Tuning tuning =
          tuner(device)
              .localX(sizes)
              .tuneReturning(
                  (doubler, choice) -> {
                    doubler.twice(choice.local(RANGE), x);
                    return choice.get("local.x");
                  });
      assertThat(tuning.best()).hasToString("local.x=8");
    }
    Tuning tuning =
        tuner(device)
            .localX(8, 16)
            .tuneReturning(
                (doubler, choice) -> {
                  doubler.twice(choice.local(RANGE), x);
                  return choice.get("local.x") == 8 ? runs.incrementAndGet() : 0;
                });
    assertThat(tuning.best()).hasToString("local.x=16");
  }

  @Test
  void aReturnedResultIsChecked() {
    Tuning tuning =
        tuner(device)
            .define("FAULT", 0, 2)
            .tuneReturning(
                (doubler, choice) -> {
                  float[] copy = x.clone();
                  doubler.twice(RANGE.local(8), copy);
                  return copy;
                });
    assertThat(tuning.trials().get(1).failure().orElseThrow())
        .endsWith("result[0] is 4.0, not 2.0");
  }

  @Test
  void anIsolatedDeviceSurvivesACrashAndAnEndlessKernel() {
    assumeTrue(device.kind() == Device.Kind.CPU);
    // The limit holds for the compiler too, so the helper must find its work in the cache.
    tune(tuner(device).define("FAULT", 0).localX(8));
    for (int fault : new int[] {3, 4}) {
      device.bind(Doubler.class, Program.of(Doubler.class).define("FAULT", fault)).dispose();
    }
    Device safe = device.isolated(Duration.ofSeconds(5));
    try {
      Tuning tuning = tune(tuner(safe).define("FAULT", 3, 0, 4).localX(8));
      assertThat(tuning.best().get("FAULT")).isZero();
      assertThat(tuning.toString())
          .containsPattern("FAULT=3.*has ended: it died")
          .containsPattern("FAULT=4.*a kernel ran for more than its limit");
    } finally {
      safe.trim();
    }
  }

  @Test
  void limitsAndInterruptsEndTheSearch() {
    assertThat(tune(tuner(device).localX(8, 16, 32).limit(2)).trials()).hasSize(2);
    assertThat(tune(tuner(device).localX(8, 16, 32).limit(Duration.ofNanos(1))).trials())
        .hasSize(1);
    Path file = folder.resolve("none.txt");
    Tuning tuning =
        tuner(device)
            .localX(8, 16)
            .keepIn(file)
            .tune(
                (doubler, choice) -> {
                  doubler.twice(choice.local(RANGE), x);
                  Thread.currentThread().interrupt();
                });
    assertThat(Thread.interrupted()).isTrue();
    assertThat(tuning.trials()).hasSize(1);
    assertThat(file).doesNotExist();
  }

  @Test
  void aKeptResultIsOnlyCheckedUntilSomethingChanges() throws IOException {
    Path file = folder.resolve("new/tuning.txt");
    Path source = Files.writeString(folder.resolve("k.cl"), "#define DELAY 0\n#include \"k.h\"");
    Path header = Files.writeString(folder.resolve("k.h"), SOURCE);
    Supplier<Tuner<Doubler>> tuner =
        () ->
            Tuner.of(device, Doubler.class, Program.file(source))
                .localX(8, 16)
                .arrays(x)
                .keepIn(file);
    Choice first = tune(tuner.get()).best();
    assertThat(tune(tuner.get()).best()).isEqualTo(first);
    assertThat(runs).as("the reference and the choice").hasValueBetween(1, 2);
    assertThat(tune(tuner.get().problemSize(5)).trials()).isNotEmpty();
    assertThat(tune(tuner.get().where(choice -> !choice.equals(first))).trials()).isNotEmpty();
    Files.writeString(header, SOURCE.replace("x[i] *= 2", "x[i] += x[i]"));
    assertThat(tune(tuner.get()).trials()).isNotEmpty();
    assertThat(Files.readAllLines(file))
        .hasSize(5)
        .startsWith("kernelbind-tuning 1")
        .last()
        .asString()
        .contains("float[64]", device.name());
  }

  @Test
  void aFingerprintIgnoresWhereTheFilesLie() throws IOException {
    Program here = Program.file(Files.writeString(folder.resolve("a.cl"), SOURCE));
    Program there = Program.file(Files.writeString(folder.resolve("b.cl"), SOURCE));
    assertThat(here.fingerprint(device))
        .isEqualTo(there.fingerprint(device))
        .isNotEqualTo(here.define("A").fingerprint(device))
        .isNotEqualTo(here.option("-cl-mad-enable").fingerprint(device));
  }

  @Test
  void aDamagedFileIsReportedAndMended() throws IOException {
    Path file = folder.resolve("tuning.txt");
    tune(tuner(device).localX(16).keepIn(file));
    tune(tuner(device).localX(8).keepIn(file));
    String whole = Files.readString(file);
    Files.writeString(file, whole.substring(0, whole.length() - 9));
    assertThat(Jvm.of(Writer.class, file, 0).succeed())
        .contains("is damaged, first in line 3", "searched");
    assertThat(Jvm.of(Writer.class, file, 0).succeed()).doesNotContain("damaged", "searched");
    assertThat(tune(tuner(device).localX(16).keepIn(file)).trials()).isEmpty();

    Files.writeString(file, "kernelbind-tuning 2\n");
    assertThatThrownBy(() -> tune(tuner(device).localX(8).keepIn(file)))
        .hasMessageContaining("kernelbind-tuning 2");
    assertThat(file).hasContent("kernelbind-tuning 2");
  }

  @Test
  void twoJvmsMayWriteOneFile() throws Exception {
    Path file = folder.resolve("tuning.txt");
    Threads.run(2, number -> Jvm.of(Writer.class, file, 1 + 1000 * number).succeed());
    assertThat(Files.readAllLines(file))
        .hasSize(1 + 2 * 300)
        .doesNotHaveDuplicates()
        .noneMatch(line -> line.startsWith("#"));
  }

  static final class Writer {
    public static void main(String[] arguments) {
      var test = new TunerTest();
      Path file = Path.of(arguments[0]);
      int first = Integer.parseInt(arguments[1]);
      Tuner<Doubler> tuner = test.tuner(test.device).localX(8);
      Tuning tuning = test.tune(first == 0 ? tuner.keepIn(file) : tuner);
      System.out.println(tuning.trials().isEmpty() ? "kept" : "searched");
      for (int i = first; first > 0 && i < first + 300; i++) {
        ResultFile.add(
            file, ResultFile.key(Stream.of("" + i)), tuning.trials().get(0), List.of("test"));
      }
    }
  }

  @Test
  void badUseIsRefused() {
    refused(() -> tuner(device).localX(1).localX(2), "twice");
    refused(() -> tuner(device).define("A", 1, 1), "differ");
    refused(() -> tuner(device).define("1A", 1), "macro");
    refused(() -> tuner(device).arrays("text"), "no Java array");
    refused(() -> tune(tuner(device).where(choice -> false)), "no choice");
    refused(() -> tune(tuner(device).where(choice -> choice.get("B") > 0)), "B is not one of");
    refused(() -> tune(Tuner.of(device, Doubler.class)), "arrays(");
    int[] many = IntStream.range(0, 1001).toArray();
    refused(() -> tuner(device).localX(many).localY(many), "the most is");
    assertThatThrownBy(() -> tuner(device).tune((doubler, choice) -> {}))
        .hasMessageContaining("called no kernel");
  }

  private Tuner<Doubler> tuner(Device on) {
    return Tuner.of(on, Doubler.class).arrays(x);
  }

  private Tuning tune(Tuner<Doubler> tuner) {
    runs.set(0);
    return tuner.tune(
        (doubler, choice) -> {
          runs.incrementAndGet();
          doubler.twice(choice.local(RANGE), x);
        });
  }

  private static float[] ones(int length) {
    float[] ones = new float[length];
    Arrays.fill(ones, 1);
    return ones;
  }

  private static void refused(Runnable call, String part) {
    assertThatThrownBy(call::run)
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(part);
  }
}
