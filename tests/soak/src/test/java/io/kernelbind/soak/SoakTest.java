package io.kernelbind.soak;

import static org.assertj.core.api.Assertions.assertThat;

import com.aparapi.Kernel;
import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.algorithms.Algorithms;
import io.kernelbind.signal.Fft;
import io.kernelbind.testing.FullOnly;
import io.kernelbind.testing.Jvm;
import io.kernelbind.testing.Scale;
import io.kernelbind.testing.Witness;
import io.kernelbind.testing.Witnessed;
import java.io.File;
import java.net.URISyntaxException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.opentest4j.TestAbortedException;
import org.w3c.dom.Document;

@Witnessed
class SoakTest {
  @TempDir Path folder;

  @Test
  void aShortSoakStaysFlatAndIsPlotted() throws Exception {
    Path plot = folder.resolve("plot.svg");

    Jvm jvm = Jvm.of(Soak.class, Scale.of(2, 120) / 60.0, "-o", plot).witness("");
    // G1's own native memory moves by more than a mebibyte in a run's first seconds.
    String output = (Scale.isFull() ? jvm : jvm.flags("-XX:+UseSerialGC")).succeed();

    assertThat(output).contains("by the witness", "left after disposal: 0", "PASSED");
    Document svg = DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(plot.toFile());
    assertThat(svg.getElementsByTagName("polyline").getLength()).isEqualTo(6);
  }

  @Test
  @FullOnly
  void itNeedsNoWitnessAndNoModuleButJavaBase() throws URISyntaxException {
    List<String> jars = new ArrayList<>();
    for (Class<?> type :
        List.of(
            Soak.class,
            Witness.class,
            Device.class,
            Algorithms.class,
            Fft.class,
            Kernel.class,
            TestAbortedException.class)) {
      jars.add(
          Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI()).toString());
    }

    Jvm.Result result =
        Jvm.of(Soak.class, 0.001, "-o", folder.resolve("plot.svg"))
            .classPath(String.join(File.pathSeparator, jars))
            .flags("--limit-modules=java.base")
            .withoutWitness()
            .run();

    // Resident size has not settled in so short a run, so the verdict on it is left aside.
    assertThat(result.output()).contains("by Kernelbind's own count", "left after disposal: 0");
  }

  @Test
  void aLoadThatLeaksIsSeenOnEveryGauge() throws InterruptedException {
    Device device = Device.best();
    Queue<Object> leaked = new ConcurrentLinkedQueue<>();
    Queue<DeviceArray<int[]>> arrays = new ConcurrentLinkedQueue<>();
    Runnable leak =
        () -> {
          leaked.add(new byte[100_000]);
          leaked.add(ByteBuffer.allocateDirect(500_000));
          arrays.add(device.allocate(int[].class, 1));
        };
    try {
      List<Trend> trends = new Soak(device).run(List.of(random -> leak.run()), Duration.ZERO);

      assertThat(leaked).isNotEmpty();
      assertThat(trends).isNotEmpty().noneMatch(Trend::isFlat);
    } finally {
      arrays.forEach(DeviceArray::dispose);
    }
  }

  @Test
  void aRiseThatStopsIsNoLeak() throws InterruptedException {
    Device device = Device.best();
    // With no time to spare, each of the 20 spells has one task on each thread.
    int halfWay = Soak.THREADS * (Soak.WARM_UP_ROUNDS + 10);
    AtomicInteger done = new AtomicInteger();
    Queue<DeviceArray<int[]>> arrays = new ConcurrentLinkedQueue<>();
    Consumer<Random> task =
        random -> {
          int number = done.incrementAndGet();
          if (number == 1 || (number > halfWay && number <= halfWay + 8)) {
            arrays.add(device.allocate(int[].class, 1));
          }
        };
    try {
      Trend objects = new Soak(device).run(List.of(task), Duration.ZERO).get(0);

      assertThat(arrays).hasSize(9);
      assertThat(objects).matches(Trend::isFlat);
    } finally {
      arrays.forEach(DeviceArray::dispose);
    }
  }

  /** Gradle refuses to install over a folder that lacks the script. */
  @Test
  void theInstalledCopyHasItsScript() {
    Path root = Path.of(System.getProperty("test.root"));

    assertThat(root.resolve("tests/soak/build/install/soak/bin/soak")).isExecutable();
  }

  @Test
  void badArgumentsAreRefusedBeforeTheRun() {
    Jvm.Result minutes = Jvm.of(Soak.class, "soon").run();
    Jvm.Result plot = Jvm.of(Soak.class, "-o", folder.resolve("missing/plot.svg")).run();

    assertThat(minutes.status()).isEqualTo(2);
    assertThat(minutes.output()).contains("soon", "Usage");
    assertThat(plot.status()).isEqualTo(2);
    assertThat(plot.output()).contains("Cannot write", "missing");
  }
}
