package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.testing.Jvm;
import io.kernelbind.testing.Witness;
import io.kernelbind.testing.Witnessed;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** The leak tests can fail. */
@Witnessed
@EnabledOnOs(OS.LINUX)
class WitnessTest {
  @Test
  void catchesABindingThatIsNotDisposed() {
    try (Everyday kept = Everyday.bind()) {
      assertThat(kept.squareOf(3)).isEqualTo(9);

      assertThatThrownBy(Witness::assertClean)
          .isInstanceOf(AssertionError.class)
          .hasMessageContainingAll("still holds", "1 context", "1 program");
    }
  }

  @Test
  void catchesAnArrayThatIsNotDisposed() {
    try (DeviceArray<int[]> kept = Device.best().allocate(int[].class, 1)) {
      kept.write(new int[] {1});

      assertThatThrownBy(Witness::assertClean).hasMessageContaining("1 buffer");
    }
  }

  @Test
  void refusesToVouchForCallsThatBypassedIt() {
    Jvm.Result result = Jvm.of(Bypassed.class).witness("").environment("OPENCL_LAYERS", null).run();

    assertThat(result.status()).isNotZero();
    assertThat(result.output()).contains("The witness saw no call");
  }

  static class Bypassed {
    public static void main(String[] args) {
      Witness.assertClean();
    }
  }

  @Test
  void aLeakOfSixteenBytesAStepIsMeasured() {
    Growth.quietJvm(SmallLeak.class).succeed();
  }

  static class SmallLeak {
    public static void main(String[] args) throws Exception {
      List<ByteBuffer> kept = new ArrayList<>();
      Growth.Round leak =
          steps -> {
            for (int i = 0; i < steps; i++) {
              kept.add(ByteBuffer.allocateDirect(16));
            }
          };
      Growth growth = Growth.over(20_000, leak);

      assertThat(growth.nativeBytes().perStep()).isGreaterThanOrEqualTo(16);
      assertThat(growth.heapBytes().perStep()).isGreaterThanOrEqualTo(16);
      assertThat(kept).isNotEmpty();
    }
  }
}
