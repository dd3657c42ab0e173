package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;

import io.kernelbind.Device;
import io.kernelbind.testing.Drivers;
import io.kernelbind.testing.InProcess;
import io.kernelbind.testing.Jdk;
import io.kernelbind.testing.Jvm;
import io.kernelbind.testing.Scale;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Each way of transfer gives right results while the collector moves arrays and shrinks the heap.
 */
@InProcess("a helper pins no Java array")
class TransferStressTest {
  static Stream<Arguments> collectors() {
    List<String> names = Scale.isFull() ? List.of("G1", "Parallel", "Serial", "Z") : List.of("G1");
    // Pinning changed in JDK 22, so every day one JDK stands for each side.
    return Scale.jdks(Jdk.oldest(), Jdk.newest()).stream()
        .flatMap(jdk -> names.stream().map(name -> Arguments.of(jdk, name)));
  }

  @ParameterizedTest(name = "{0}, {1}")
  @MethodSource("collectors")
  void everyWayIsTakenAndSurvives(Jdk jdk, String collector) {
    String output =
        Jvm.of(TransferStress.class, Scale.of(0, 1), 4)
            .on(jdk)
            .uncheckedJni()
            .flags("-XX:+Use" + collector + "GC", "-Xms8m", "-Xmx512m")
            .flags("-XX:MinHeapFreeRatio=1", "-XX:MaxHeapFreeRatio=5")
            .succeed();

    assertThat(output)
        .contains("All results were right, and nothing is held.")
        .containsPattern("(?m)^shared: .*large=shared")
        .containsPattern("(?m)^staged: .*large=staged")
        .containsPattern("(?m)^chunked: .*large=chunked");
    if (collector.equals("G1")) {
      assertThat(output).doesNotContain("shrinks=0");
      if (Drivers.isPoclOrNvidia(Device.best())) {
        assertThat(output).containsPattern("(?m)^registered: .*registered=[1-9]");
      }
      boolean inPlace = jdk.version() >= 22 && Device.best().kind() == Device.Kind.CPU;
      assertThat(output.contains("large=in-place")).as(output).isEqualTo(inPlace);
    } else {
      assertThat(output)
          .doesNotContain("=in-place", "=registered")
          .doesNotContainPattern("registered=[1-9]");
    }
  }
}
