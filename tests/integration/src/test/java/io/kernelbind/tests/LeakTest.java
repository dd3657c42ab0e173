package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;

import io.kernelbind.Device;
import io.kernelbind.Profile;
import io.kernelbind.Program;
import io.kernelbind.testing.Await;
import io.kernelbind.testing.Scale;
import io.kernelbind.testing.Threads;
import io.kernelbind.testing.Witness;
import io.kernelbind.testing.Witnessed;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.atomic.AtomicLong;
import java.util.logging.Handler;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;
import java.util.logging.StreamHandler;
import org.junit.jupiter.api.Test;

/** Nothing is left behind, however often bindings come and go and however long one lives. */
@Witnessed
class LeakTest {
  private static final int CYCLES = Scale.of(4_000, 100_000);

  /** A short run has too few cycles to drown what the JVM and a GPU's driver allocate meanwhile. */
  private static final int BYTES = Scale.of(32, 16);

  private static final int THREADS = 8;
  private static final int CYCLES_A_THREAD = 25;

  private static void onShortLivedThreads(int cycles, Runnable cycle) throws InterruptedException {
    for (int done = 0; done < cycles; done += THREADS * CYCLES_A_THREAD) {
      Threads.run(
          THREADS,
          thread -> {
            for (int i = 0; i < CYCLES_A_THREAD; i++) {
              cycle.run();
            }
          });
    }
  }

  @Test
  void bindCallDisposeCyclesLeaveNothing() {
    System.out.print(Growth.quietJvm(Disposing.class).succeed());
  }

  static class Disposing {
    public static void main(String[] args) throws Exception {
      Growth.over(CYCLES, cycles -> onShortLivedThreads(cycles, Disposing::cycle))
          .assertBelow(BYTES);
      Witness.assertClean();
    }

    static void cycle() {
      try (Everyday kernels = Everyday.bind()) {
        kernels.addAndCheck(100, 7);
      }
    }
  }

  @Test
  void cyclesThatForgetToDisposeLeaveNothingAndAreReportedOnce() {
    System.out.print(Growth.quietJvm(Forgetting.class).succeed());
  }

  static class Forgetting {
    static final Logger LOG = Logger.getLogger("io.kernelbind");

    public static void main(String[] args) throws Exception {
      ByteArrayOutputStream log = new ByteArrayOutputStream();
      Handler handler = new StreamHandler(log, new SimpleFormatter());
      LOG.setUseParentHandlers(false);
      LOG.addHandler(handler);

      Growth.Round round =
          cycles -> {
            onShortLivedThreads(cycles, Forgetting::forgetfulCycle);
            Await.collectingUntil("all is reclaimed", () -> Device.best().usage().objects() == 0);
          };
      Growth.over(CYCLES, round).assertBelow(BYTES);
      Witness.assertClean();

      handler.flush();
      assertThat(log.toString(StandardCharsets.UTF_8))
          .containsOnlyOnce("WARNING")
          .contains("Everyday", "forgetfulCycle");
    }

    static void forgetfulCycle() {
      Everyday.bind().addAndCheck(100, 7);
    }
  }

  @Test
  void aProfileThatIsNeverReadStaysBounded() {
    System.out.print(Growth.quietJvm(Profiling.class).succeed());
  }

  static class Profiling {
    public static void main(String[] args) throws Exception {
      Program profiled = Program.of(Everyday.class).profiled();
      try (Everyday kernels = Device.best().bind(Everyday.class, profiled)) {
        AtomicLong made = new AtomicLong();
        Growth.Round round =
            calls -> {
              for (int i = 0; i < calls; i++) {
                kernels.addAndCheck(100, i);
              }
              made.addAndGet(calls);
            };
        Growth.over(CYCLES, round).assertBelow(BYTES);

        assertThat(Witness.count("created.event")).isGreaterThanOrEqualTo(made.get());
        assertThat(Witness.count("held.event")).isZero();
        Profile profile = kernels.profile();
        assertThat(profile.calls()).isEqualTo(made.get());
        assertThat(profile.latest()).hasSizeBetween(1, 1024);
      }
      Witness.assertClean();
    }
  }

  @Test
  void aLongLivedBindingHoldsNoMoreForHavingSeenMoreArrays() {
    try (Everyday kernels = Everyday.bind()) {
      for (int length = 1000; length < 1500; length++) {
        kernels.addAndCheck(length, 1);
      }
      assertThat(Witness.count("memory.peak")).as("of 5,000,000 bytes passed").isLessThan(500_000);
    }
  }

  @Test
  void whatIsIdleDrainsByItself() {
    System.setProperty("kernelbind.linger", "0.3");
    Disposing.cycle();

    assertThat(Witness.count("created.context")).isOne();
    Await.until("the driver holds nothing", () -> Witness.held() == 0);
  }

  @Test
  void withoutLingeringDisposalReleasesEverything() {
    System.setProperty("kernelbind.linger", "0");
    Disposing.cycle();

    assertThat(Witness.text("held")).isEmpty();
  }
}
