package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.Program;
import io.kernelbind.testing.Jdk;
import io.kernelbind.testing.Jvm;
import io.kernelbind.testing.Scale;
import io.kernelbind.testing.Threads;
import io.kernelbind.testing.Witness;
import io.kernelbind.testing.Witnessed;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

/** What only a fresh JVM shows. */
@Witnessed
class FirstUseTest {
  @Test
  void aWholeLifeUnderCheckedJniPrintsNothing() {
    assertThat(Jvm.of(WholeLife.class).succeed()).isEmpty();
  }

  static class WholeLife {
    public static void main(String[] args) {
      Everyday kernels = Everyday.bind();
      kernels.addAndCheck(100, 1);
      kernels.addAndCheck(1_000_000, 1);
      kernels.dispose();
      kernels.dispose();
      System.gc();

      assertThatIllegalStateException().isThrownBy(() -> kernels.squareOf(3));
      if (Witness.isPresent()) {
        Witness.assertClean();
      }
    }
  }

  @Test
  void theFirstUseMayComeFromManyThreadsAtOnce() {
    List<Jdk> jdks = Jdk.all();
    for (int run = 0; run < Scale.of(1, 20); run++) {
      Jvm jvm = Jvm.of(Stampede.class).on(jdks.get(run % jdks.size())).witness("");
      assertThat(jvm.succeed()).isEmpty();
    }
  }

  /** Threads come in by different doors, so that classes are initialised in different orders. */
  static class Stampede {
    public static void main(String[] args) throws Exception {
      List<AutoCloseable> open = new CopyOnWriteArrayList<>();
      Threads.run(
          16,
          number -> {
            switch (number % 4) {
              case 0 -> Device.all();
              case 1 -> Program.of(Everyday.class);
              case 2 -> Class.forName(DeviceArray.class.getName());
              default -> open.add(Device.best().allocate(int[].class, 1));
            }
            Everyday kernels = Everyday.bind();
            open.add(kernels);
            assertThat(kernels.squareOf(number)).isEqualTo(number * number);
          });

      assertThat(Witness.count("held.context")).isOne();
      assertThat(Witness.count("held.program")).isOne();
      for (AutoCloseable each : open) {
        each.close();
      }
      Witness.assertClean();
    }
  }
}
