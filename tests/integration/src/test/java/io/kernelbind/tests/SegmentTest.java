package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.kernelbind.testing.Jdk;
import io.kernelbind.testing.Jvm;
import io.kernelbind.testing.Witnessed;
import java.net.URISyntaxException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/**
 * {@code MemorySegment} arguments. The calls are a source file, which only a newer JDK compiles.
 */
@Witnessed
class SegmentTest {
  @Test
  void segmentsOfEveryArenaAreArguments() throws URISyntaxException {
    assumeTrue(Jdk.newest().version() >= 22, "no JDK has MemorySegment");
    Path source = Path.of(SegmentTest.class.getResource("SegmentCalls.java").toURI());
    assertThat(Jvm.ofSource(source).on(Jdk.newest()).succeed()).contains("passed");
  }
}
