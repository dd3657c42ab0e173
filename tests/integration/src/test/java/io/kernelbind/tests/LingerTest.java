package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;

import io.kernelbind.Device;
import io.kernelbind.testing.Await;
import io.kernelbind.testing.InProcess;
import io.kernelbind.testing.Scale;
import io.kernelbind.testing.Witness;
import io.kernelbind.testing.Witnessed;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** Drivers leak for each context, so the default linger learns from one that was made again. */
@Witnessed
class LingerTest {
  private static void request() {
    try (Everyday kernels = Everyday.bind()) {
      assertThat(kernels.squareOf(3)).isEqualTo(9);
    }
  }

  private static void awaitTheContextsEnd() {
    Await.until("the context has ended", () -> Witness.count("held.context") == 0);
  }

  @Test
  @InProcess("a helper that only lists devices counts too")
  void requestsAtASteadyPaceKeepTheSecondContext() throws InterruptedException {
    Device.best().trim();
    request();
    awaitTheContextsEnd();
    request();
    for (int i = 0; i < Scale.of(1, 5); i++) {
      Thread.sleep(4000);
      request();
    }
    assertThat(Witness.count("created.context")).isEqualTo(2);
    assertThat(Witness.count("calls.clBuildProgram")).isEqualTo(2);
    if (Scale.isFull()) {
      awaitTheContextsEnd();
    }
  }

  /** A linger that had learnt from the pause would keep the second context for far longer. */
  @Test
  void aLingerThatIsSetDoesNotLearn() throws InterruptedException {
    System.setProperty("kernelbind.linger", "0.1");
    request();
    awaitTheContextsEnd();
    Thread.sleep(3000);
    request();
    assertThat(Await.within(Duration.ofSeconds(8), () -> Witness.count("held.context") == 0))
        .isTrue();
    assertThat(Witness.count("created.context")).isEqualTo(2);
  }
}
