package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.kernelbind.Device;
import io.kernelbind.DeviceException;
import io.kernelbind.Scope;
import io.kernelbind.testing.Await;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;

/** Gives each test an isolated device, and sees that it leaves no helper process. */
@Timeout(value = 1200, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
abstract class WithHelpers {
  final Device device = Device.best().isolated(Duration.ofSeconds(60));
  final Scope scope = device.scope();

  /** The tests count helpers, and those of an earlier class may linger. */
  @BeforeEach
  void awaitTheHelpersEnd() {
    Await.until("the helpers have ended", () -> helpers().isEmpty());
  }

  @AfterEach
  void nothingIsLeft() {
    scope.close();
    device.trim();
    awaitTheHelpersEnd();
  }

  static List<ProcessHandle> helpers() {
    return ProcessHandle.current()
        .children()
        .filter(
            child ->
                child.info().command().map(it -> it.matches(".*(/ld-|rundll32).*")).orElse(true))
        .toList();
  }

  /** The start and end of each piece of memory that this process shares with helpers. */
  static List<long[]> sharedRanges() {
    try (Stream<String> maps = Files.lines(Path.of("/proc/self/maps"))) {
      return maps.filter(line -> line.contains("/SYSV"))
          .map(line -> Stream.of(line.split("[- ]", -1)).limit(2))
          .map(ends -> ends.mapToLong(end -> Long.parseLong(end, 16)).toArray())
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static void assumeCpu() {
    assumeTrue(Device.best().kind() == Device.Kind.CPU);
  }

  static void assertLost(ThrowingCallable call, String... words) {
    assertThatThrownBy(call)
        .isInstanceOfSatisfying(DeviceException.class, e -> assertThat(e.isDeviceLost()).isTrue())
        .hasMessageContainingAll(words);
  }
}
