package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.kernelbind.Device;
import io.kernelbind.testing.Jdk;
import io.kernelbind.testing.Jvm;
import io.kernelbind.testing.Witnessed;
import java.net.URISyntaxException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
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

  @Test
  void beforeSegmentsWereFinalABufferOfAClosedArenaIsRefusedToo() {
    assumeTrue(Jdk.of(21).isPresent(), "needs JDK 21");
    Jvm.of(Preview.class).on(Jdk.of(21).orElseThrow()).flags("--enable-preview").succeed();
  }

  static class Preview {
    public static void main(String[] args) throws Exception {
      Class<?> arenas = Class.forName("java.lang.foreign.Arena");
      var arena = (AutoCloseable) arenas.getMethod("ofShared").invoke(null);
      Object segment = arenas.getMethod("allocate", long.class).invoke(arena, 1L << 20);
      var bytes =
          (ByteBuffer)
              Class.forName("java.lang.foreign.MemorySegment")
                  .getMethod("asByteBuffer")
                  .invoke(segment);
      IntBuffer ints = bytes.order(ByteOrder.nativeOrder()).asIntBuffer();
      try (Sums sums = Device.best().bind(Sums.class)) {
        sums.bump(ints, 1, 7);
        assertThat(ints.get(0)).isEqualTo(7);
        arena.close();
        assertThatIllegalStateException()
            .isThrownBy(() -> sums.bump(ints, 1, 7))
            .withMessageContaining("arena has been closed");
      }
    }
  }
}
