package io.kernelbind.tests;

import static io.kernelbind.tests.ProfilingTest.ALL;
import static io.kernelbind.tests.ProfilingTest.LENGTH;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.GsonBuilder;
import com.google.gson.Strictness;
import io.kernelbind.Device;
import io.kernelbind.Program;
import io.kernelbind.testing.Jvm;
import io.kernelbind.testing.Threads;
import io.kernelbind.testing.Witnessed;
import io.kernelbind.tests.ProfilingTest.Lookup;
import io.kernelbind.tests.ProfilingTest.OneCall;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Witnessed
class TraceTest {
  private static final String ODD_NAME = "\"},\\ </script>\n\u00e9\ud83d\ude00 ";

  @TempDir Path folder;

  record Trace(List<Entry> traceEvents) {}

  record Entry(
      String ph,
      String cat,
      String name,
      int pid,
      int tid,
      double ts,
      double dur,
      Map<String, Object> args) {
    double end() {
      return ts + dur;
    }
  }

  @Test
  void hasATrackForEachThreadAndQueueOnOneClock() throws Exception {
    Path file = folder.resolve("trace.json");
    try (Lookup lookup = profiled()) {
      Threads.run(
          3,
          number -> {
            Thread.currentThread().setName(ODD_NAME + number);
            for (int i = 0; i < 10; i++) {
              lookup.lookup(ALL, new int[LENGTH], new int[LENGTH]);
            }
          });
      lookup.profile().writeTrace(file);
    }

    List<Entry> trace = read(file);
    Map<Integer, String> tracks =
        trace.stream()
            .filter(entry -> entry.name.equals("thread_name"))
            .collect(Collectors.toMap(Entry::tid, entry -> (String) entry.args.get("name")));
    assertThat(file).content().doesNotContain("<");
    assertThat(spans(trace, "call").stream().map(call -> tracks.get(call.tid)))
        .hasSize(30)
        .containsOnly(ODD_NAME + 0, ODD_NAME + 1, ODD_NAME + 2);
    assertThat(spans(trace, "upload")).hasSize(30).allMatch(e -> e.name.equals("upload table"));
    assertThat(spans(trace, "download")).hasSize(30);
    assertThat(spans(trace, "kernel"))
        .hasSize(30)
        .allSatisfy(
            launch -> {
              assertThat(tracks.get(launch.tid)).startsWith("queue ");
              assertThat(spans(trace, "call"))
                  .anyMatch(
                      call ->
                          tracks.get(call.tid).equals(launch.args.get("thread"))
                              && call.ts <= launch.ts
                              && launch.end() <= call.end() + 0.01);
            });
  }

  @Test
  void overlappingCallsOfOneThreadAreAllKept() throws IOException {
    Path file = folder.resolve("trace.json");
    try (Lookup lookup = profiled()) {
      var calls = new ArrayList<CompletableFuture<Void>>();
      for (int i = 0; i < 40; i++) {
        calls.add(lookup.lookupAsync(ALL, new int[LENGTH], new int[LENGTH]));
      }
      calls.forEach(CompletableFuture::join);
      lookup.profile().writeTrace(file);
    }

    assertThat(spans(read(file), "call")).hasSize(40);
  }

  /** Ends the JVM with a binding open, and with no shutdown hook run. */
  static final class Halts {
    public static void main(String[] args) {
      Device.best().bind(Lookup.class).lookup(ALL, new int[LENGTH], new int[LENGTH]);
      Runtime.getRuntime().halt(0);
    }
  }

  @Test
  void theSettingGivesAWholeTraceHoweverTheJvmEnds() throws IOException {
    Path file = Files.writeString(folder.resolve("trace.json"), "an old trace ".repeat(1000));

    Jvm.of(Halts.class).property("kernelbind.trace", file).succeed();

    List<Entry> trace = read(file);
    for (String category : List.of("build", "call", "upload", "kernel", "download")) {
      assertThat(spans(trace, category)).as(category).hasSize(1);
    }
  }

  @Test
  void aTraceThatCannotBeWrittenIsReportedAndTheCallsGoOn() {
    Path file = folder.resolve("missing/trace.json");

    assertThat(Jvm.of(OneCall.class).environment("KERNELBIND_TRACE", file).succeed())
        .contains("kernelbind.trace: cannot write " + file, "calls: 1");
  }

  private static Lookup profiled() {
    return Device.best().bind(Lookup.class, Program.of(Lookup.class).profiled());
  }

  private static List<Entry> spans(List<Entry> trace, String category) {
    return trace.stream().filter(e -> category.equals(e.cat) && !e.ph.equals("e")).toList();
  }

  /** Parses strictly, and checks what a viewer needs: paired ends, and no overlap on a track. */
  private static List<Entry> read(Path file) throws IOException {
    var gson = new GsonBuilder().setStrictness(Strictness.STRICT).create();
    List<Entry> trace = gson.fromJson(Files.readString(file), Trace.class).traceEvents;
    assertThat(trace.stream().filter(e -> e.ph.equals("b")).count())
        .isEqualTo(trace.stream().filter(e -> e.ph.equals("e")).count());
    List<Entry> whole =
        trace.stream()
            .filter(e -> e.ph.equals("X"))
            .sorted(
                Comparator.comparing(Entry::tid).thenComparing(Entry::ts).thenComparing(Entry::dur))
            .toList();
    for (int i = 1; i < whole.size(); i++) {
      if (whole.get(i).tid == whole.get(i - 1).tid) {
        assertThat(whole.get(i).ts + 0.01).isGreaterThanOrEqualTo(whole.get(i - 1).end());
      }
    }
    return trace;
  }
}
