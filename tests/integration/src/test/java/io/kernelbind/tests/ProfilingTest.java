package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.KernelbindMXBean;
import io.kernelbind.Kernels;
import io.kernelbind.Name;
import io.kernelbind.Out;
import io.kernelbind.Profile;
import io.kernelbind.Program;
import io.kernelbind.Range;
import io.kernelbind.Source;
import io.kernelbind.testing.Await;
import io.kernelbind.testing.Jvm;
import io.kernelbind.testing.Witnessed;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import javax.management.JMException;
import javax.management.JMX;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The table, Flight Recorder and JMX, on real calls. */
@Witnessed
class ProfilingTest {
  static final int LENGTH = 4096;
  static final long BYTES = 4L * LENGTH;
  static final Range ALL = Range.of(LENGTH);

  @Source(
      """
      kernel void lookup(global const int *table, global int *found) {
        found[get_global_id(0)] = table[get_global_id(0)];
      }
      """)
  interface Lookup extends Binding {
    void lookup(Range range, int[] table, @Out int[] found);

    void lookup(Range range, DeviceArray<int[]> table, @Out int[] found);

    @Name("lookup")
    CompletableFuture<Void> lookupAsync(Range range, int[] table, @Out int[] found);
  }

  private final Device device = Device.best();

  @Test
  void aProfiledProgramHasDeviceTimes(@TempDir Path folder) throws IOException {
    int[] table = new int[LENGTH];
    int[] found = new int[LENGTH];
    Path traceFile = folder.resolve("trace.json");

    try (Lookup lookup = device.bind(Lookup.class, Program.of(Lookup.class).profiled())) {
      for (int i = 0; i < 20; i++) {
        lookup.lookup(Range.of(table.length), table, found);
      }
      Profile profile = lookup.profile();
      System.out.println(profile);
      profile.writeTrace(traceFile);

      Profile.Summary kernel = profile.kernel("lookup").orElseThrow();
      assertThat(kernel.kernelTime().orElseThrow()).isPositive().isLessThan(kernel.total());
      assertThat(kernel.median()).isPositive().isLessThanOrEqualTo(kernel.percentile(99));
      assertThat(List.of(kernel.bytesUp(), kernel.bytesDown())).containsOnly(20 * BYTES);
      assertThat(profile.toString())
          .containsPattern("lookup +20 .* 320 KiB .* 320 KiB")
          .contains("Hint: lookup: the same array went up 20 times as 'table'");
    }
  }

  @Test
  void theHintsRemedyEndsItAndFreshArraysGetNone() {
    try (Lookup lookup = device.bind(Lookup.class);
        DeviceArray<int[]> table = device.allocate(int[].class, LENGTH)) {
      int[] found = new int[LENGTH];
      for (int i = 0; i < 20; i++) {
        lookup.lookup(ALL, table, found);
        lookup.lookup(ALL, new int[LENGTH], found);
      }

      assertThat(lookup.profile().hints()).isEmpty();
      assertThat(lookup.profile().bytesUp()).isEqualTo(20 * BYTES);
    }
  }

  @Test
  void anArrayThatGoesUpAndDownGetsTheHintToo() {
    try (Kernels kernels = device.load(Program.of(Lookup.class))) {
      int[] found = new int[LENGTH];
      for (int i = 0; i < 10; i++) {
        kernels.kernel("lookup").call(ALL, new int[LENGTH], found);
      }

      assertThat(kernels.profile().hints()).singleElement().asString().contains("as 'found'");
    }
  }

  /** In a JVM of its own, since JDK 17 loses a string that an earlier recording has had too. */
  @Test
  void flightRecorderSeesBuildsCallsTransfersAndLeaks(@TempDir Path folder) {
    Jvm.of(Recorded.class, folder).succeed();
    device.bind(Lookup.class).dispose(); // The witness must see a call.
  }

  static class Recorded {
    public static void main(String[] args) throws IOException {
      new ProfilingTest().checkRecording(Path.of(args[0]));
    }
  }

  private void checkRecording(Path folder) throws IOException {
    Path file = folder.resolve("run.jfr");
    KernelbindMXBean bean;
    try (var recording = new Recording();
        DeviceArray<int[]> kept = device.allocate(int[].class, LENGTH)) {
      bean = bean();
      long leaks = bean.getLeaks();
      recording.start();
      try (Lookup lookup = device.bind(Lookup.class, Program.of(Lookup.class).define("RECORDED"))) {
        lookup.lookup(ALL, new int[LENGTH], new int[LENGTH]);
      }
      kept.write(new int[LENGTH]);
      kept.read(0, new int[10], 0, 10);
      forgetAnArray();
      Await.collectingUntil("the leak is counted", () -> bean.getLeaks() > leaks);
      recording.stop();
      recording.dump(file);
    }

    List<RecordedEvent> events = RecordingFile.readAllEvents(file);
    assertThat(of(events, "Build"))
        .anyMatch(e -> e.getString("origin").contains("Lookup") && e.getLong("elapsed") > 0);
    assertThat(of(events, "Call"))
        .singleElement()
        .matches(e -> e.getString("kernel").equals("lookup") && e.getLong("bytesUp") == BYTES)
        .matches(e -> e.getString("device").equals(device.name()) && e.getLong("elapsed") > 0);
    assertThat(of(events, "Transfer"))
        .map(
            e ->
                e.getString("direction")
                    + " "
                    + e.getString("parameter")
                    + " "
                    + e.getLong("bytes"))
        .containsExactlyInAnyOrder(
            "upload table " + BYTES, "download found " + BYTES, "upload  " + BYTES, "download  40");
    assertThat(of(events, "Leak")).anyMatch(e -> e.getString("site").contains("forgetAnArray"));

    try (Lookup lookup = device.bind(Lookup.class)) {
      lookup.lookup(ALL, new int[LENGTH], new int[LENGTH]);
      assertThat(lookup.profile().latest().get(0).events()).as("once it has stopped").isEmpty();
    }
  }

  @Test
  void theBeanShowsUsageAndCallsAndLeavesWithTheLastBinding() throws JMException {
    try (Lookup lookup = device.bind(Lookup.class)) {
      KernelbindMXBean bean = bean();
      long calls = bean.getCallsByKernel().getOrDefault("lookup", 0L);
      long down = bean.getBytesDown();
      try (DeviceArray<int[]> table = device.allocate(int[].class, 1 << 20)) {
        lookup.lookup(ALL, table, new int[LENGTH]);

        assertThat(bean.getCallsByKernel()).containsEntry("lookup", calls + 1);
        assertThat(bean.getBytesDown()).isEqualTo(down + BYTES);
        assertThat(bean.getBytes()).isGreaterThanOrEqualTo(4 << 20);
        assertThat(bean.getObjectsByKind().get("KERNEL")).isPositive();
      }
      assertThat(bean.getBytes()).isLessThan(4 << 20);
    }
    ObjectName name = beanName();
    Await.until(
        "the bean leaves", () -> !ManagementFactory.getPlatformMBeanServer().isRegistered(name));
  }

  /** Makes one call, and needs nothing but {@code java.base}. */
  static final class OneCall {
    public static void main(String[] args) {
      try (Lookup lookup = Device.best().bind(Lookup.class)) {
        lookup.lookup(Range.of(LENGTH), new int[LENGTH], new int[LENGTH]);
        System.out.println("calls: " + lookup.profile().calls());
      }
    }
  }

  @Test
  void whatIsOffIsNeitherLoadedNorNeeded() {
    assertThat(Jvm.of(OneCall.class).flags("-verbose:class").succeed())
        .contains("calls: 1", ".telemetry.Telemetry ")
        .doesNotContain("jdk.jfr.Event ", "JmxMBeanServer ", "ChromeTrace");
    assertThat(Jvm.of(OneCall.class).flags("--limit-modules", "java.base").succeed())
        .isEqualToIgnoringNewLines("calls: 1");
  }

  private void forgetAnArray() {
    device.allocate(int[].class, 1).fill(1);
  }

  private static List<RecordedEvent> of(List<RecordedEvent> events, String kind) {
    return events.stream()
        .filter(e -> e.getEventType().getName().equals("io.kernelbind." + kind))
        .toList();
  }

  private static KernelbindMXBean bean() {
    MBeanServer server = ManagementFactory.getPlatformMBeanServer();
    Await.until("the bean appears", () -> server.isRegistered(beanName()));
    return JMX.newMXBeanProxy(server, beanName(), KernelbindMXBean.class);
  }

  private static ObjectName beanName() {
    try {
      return new ObjectName("io.kernelbind:type=Kernelbind");
    } catch (JMException e) {
      throw new AssertionError(e);
    }
  }
}
