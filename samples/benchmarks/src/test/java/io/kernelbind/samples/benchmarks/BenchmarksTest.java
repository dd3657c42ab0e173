package io.kernelbind.samples.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kernelbind.samples.benchmarks.Workload.Comparison;
import io.kernelbind.testing.Jvm;
import io.kernelbind.testing.NotOnMesa;
import io.kernelbind.testing.Scale;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BenchmarksTest {
  private final StringWriter text = new StringWriter();
  private final PrintWriter out = new PrintWriter(text, true);

  private int bench(List<String> arguments) {
    return Benchmarks.commandLine()
        .setOut(out)
        .setErr(out)
        .execute(arguments.toArray(String[]::new));
  }

  /** Aparapi is left out of the everyday run, where a crash of its own would fail the test. */
  @Test
  @NotOnMesa
  void measuresAndReports(@TempDir Path folder) throws Exception {
    Path chart = folder.resolve("chart.svg");
    List<String> arguments = new ArrayList<>(List.of("-s0.01", "--limit=120", "--chart=" + chart));
    arguments.add("--contenders=core,drop-in,lwjgl");
    if (!Scale.isFull()) {
      arguments.addAll(
          List.of("call-4KiB", "call-resident", "java-blur", "lambda-4KiB", "subclass-blur"));
    }
    assertThat(bench(arguments)).as("%s", text).isZero();
    String time = "[\\d.]+ [um]s";
    assertThat(text.toString())
        .containsPattern("lambda-4KiB \\| Lambda \\| " + time)
        .containsPattern("subclass-blur \\| Drop-in, Kernel \\| " + time)
        .containsPattern("call-4KiB \\| Drop-in \\| " + time + " \\| Aparapi \\| - \\| - ")
        .containsPattern(
            "java-blur \\| Java \\| " + time + " \\| C, Java's float rules \\| " + time)
        .containsPattern(
            "call-resident \\| Core API \\| " + time + " \\| LWJGL \\| " + time + " \\| [\\d.]+x");
    var svg = DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(chart.toFile());
    assertThat(svg.getDocumentElement().getTextContent()).contains("Core API against LWJGL");
  }

  @ParameterizedTest
  @CsvSource({
    "nothing, 2, No workload starts with nothing",
    "--contenders=nobody, 2, nobody",
    "--seconds=0, 2, --seconds must",
    "--chart=absent/chart.svg, 2, --chart must",
    "--java=./absent-java, 1, absent-java",
    "--device=no such device, 1, no such device"
  })
  void explainsBadInput(String argument, int status, String message) {
    assertThat(bench(List.of(argument))).isEqualTo(status);
    assertThat(text.toString()).contains(message);
  }

  @ParameterizedTest
  @CsvSource({"sleep, 1, hangs", "halt, 120, crashes", "fill, 120, out of memory"})
  void endsAWorkerThatGoesWrong(String fault, double limit, String how) throws IOException {
    var jvm = Jvm.of(Faulty.class, fault).flags("-XX:+ExitOnOutOfMemoryError");
    var worker = new WorkerProcess(jvm.builder());
    assertThatThrownBy(() -> worker.setting(limit)).hasMessage(how);
    assertThat(worker.isAlive()).isFalse();
  }

  static final class Faulty {
    public static void main(String[] args) throws InterruptedException {
      switch (args[0]) {
        case "sleep" -> Thread.sleep(120_000);
        case "fill" -> System.out.println(new long[1 << 28].length);
        default -> Runtime.getRuntime().halt(134);
      }
    }
  }

  @Test
  void wrongResultsAreCaught() {
    assertThatThrownBy(() -> Doubling.check(Doubling.input(4), new float[4]))
        .isInstanceOf(WrongResult.class);
    Frames.Encoder idle =
        new Frames.Encoder() {
          @Override
          public IntUnaryOperator encode(int[] video, int offset) {
            return index -> 0;
          }

          @Override
          public void dispose() {}
        };
    Trial trial = Frames.trial(1, 2, () -> idle);
    assertThatThrownBy(trial.work()::run).hasCauseInstanceOf(WrongResult.class);
    trial.finish().run();
  }

  @Test
  void aRowShowsItsRatioOrWhatHappenedInstead() {
    Workload workload = new Plan(new Setting(17, false, "GPU")).all().get(0);
    Comparison pair = workload.comparisons().get(0);
    var tables = new Tables(out);
    var ours = new Result(20, 0, 0, 0, null);
    tables.print(new Row(workload, pair, ours, new Result(1234, 0, 0, 0, null)));
    tables.print(new Row(workload, pair, ours, new Result(10, 0, 0, 0, null)));
    tables.print(new Row(workload, pair, ours, Result.failed("hangs")));
    assertThat(text.toString().lines())
        .endsWith(
            "| call-4KiB | Drop-in | 20.0 us | Aparapi | 1.23 ms | 61.7x |",
            "| call-4KiB | Drop-in | 20.0 us | Aparapi | 10.0 us | 0.500x |",
            "| call-4KiB | Drop-in | 20.0 us | Aparapi | hangs | - |");
  }
}
