package io.kernelbind.internal.telemetry;

import static org.assertj.core.api.Assertions.assertThat;

import io.kernelbind.Device;
import io.kernelbind.internal.jni.Protocol.Step;
import io.kernelbind.internal.lifetime.DeviceContext;
import io.kernelbind.internal.telemetry.CallRecord.Event;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The table's arithmetic, on calls whose times are made up. */
class ProfileTableTest {
  private final DeviceContext device = deviceOf(Device.best());
  private final Recorder recorder = new Recorder(device, "Filters");

  @Test
  void givesEachKernelsCallsPercentilesAndRates() {
    List<Event> events =
        List.of(
            new Event(Step.UPLOAD, "in", 4096, 0, 0, 0, 0, 512),
            new Event(Step.KERNEL, "blur", 0, 0, 0, 0, 512, 1512),
            new Event(Step.DOWNLOAD, "out", 2048, 0, 0, 0, 1512, 2536));
    for (int i = 0; i < 100; i++) {
      long nanos = i < 98 ? 10_000 : 5_000_000;
      recorder.add(call("blur", nanos, 4096, 2048, events), true);
    }
    recorder.add(call("sum", 2000, 1000, 0, List.of()), true);

    assertThat(recorder.snapshot().toString().lines())
        .containsExactly(
            "Filters: 101 calls on " + Device.best().name(),
            "kernel  calls   median      p99    total  waited  in kernel       up  GB/s up     down"
                + "  GB/s down",
            "blur      100  10.1 us  5.00 ms  11.0 ms    0 ns     100 us  400 KiB     8.00  200 KiB"
                + "       2.00",
            "sum         1  2.00 us  2.00 us  2.00 us    0 ns          -   1000 B    >0.50      0 B"
                + "          -");
  }

  @Test
  void showsNoRateOfZeroAndNoBoundThatIsFalse() {
    assertThat(rateUp("tiny", 4, List.of())).isEqualTo("-");
    assertThat(rateUp("bound", 499_000, List.of())).isEqualTo(">0.49");
    assertThat(rateUp("slow", 4, List.of(upload(4, 9000)))).isEqualTo("<0.01");
    assertThat(rateUp("instant", 20_000, List.of(upload(20_000, 0)))).isEqualTo(">0.02");
  }

  private static Event upload(long bytes, long nanos) {
    return new Event(Step.UPLOAD, "in", bytes, 0, 0, 0, 0, nanos);
  }

  /** For a call that takes a millisecond. */
  private String rateUp(String kernel, long bytes, List<Event> events) {
    recorder.add(call(kernel, 1_000_000, bytes, 0, events), true);
    String row =
        recorder
            .snapshot()
            .toString()
            .lines()
            .filter(it -> it.startsWith(kernel))
            .findFirst()
            .get();
    return row.split(" {2,}", -1)[8];
  }

  @Test
  void findsARepeatedArrayAmongManyFreshOnes() {
    recorder.add(call("blur", 1, 0, 0, List.of()), true);
    int[] table = new int[0];
    for (int i = 0; i < 100; i++) {
      recorder.uploaded("blur", "in", System.identityHashCode(new int[0]), 1 << 20);
    }
    for (int i = 0; i < 50; i++) {
      recorder.uploaded(
          "blur", "in", System.identityHashCode(i % 2 == 0 ? table : new int[0]), 1 << 20);
      recorder.uploaded("blur", "fresh", System.identityHashCode(new int[0]), 1 << 20);
      recorder.uploaded("blur", "small", System.identityHashCode(table), 16);
    }

    assertThat(recorder.snapshot().hints())
        .singleElement()
        .asString()
        .contains("25 times as 'in', 25.0 MiB", "DeviceArray");
  }

  @Test
  void saysSoWhenNothingWasCalled() {
    assertThat(recorder.snapshot()).hasToString("Filters: no calls");
  }

  private CallRecord call(String kernel, long nanos, long up, long down, List<Event> events) {
    return new CallRecord(device, kernel, "main", 1, 0, nanos, 0, up, down, events);
  }

  private static DeviceContext deviceOf(Device device) {
    return DeviceContext.all().get(device.index());
  }
}
