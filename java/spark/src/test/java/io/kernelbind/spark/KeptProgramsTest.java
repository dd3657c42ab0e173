package io.kernelbind.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.LeakWatch;
import io.kernelbind.Source;
import io.kernelbind.testing.Await;
import io.kernelbind.testing.Threads;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class KeptProgramsTest {
  private static final Duration LONG = Duration.ofHours(1);

  private final KeptPrograms programs = new KeptPrograms();
  private final AtomicInteger open = new AtomicInteger();

  @Test
  void holdsEachProgramOnceAndOnlySoMany() {
    programs.keep("a", this::bind, LONG);
    programs.keep("a", this::bind, LONG);
    assertThat(open).hasValue(1);

    for (int i = 0; i < 100; i++) {
      programs.keep(i, this::bind, LONG);
    }
    assertThat(open).hasValue(KeptPrograms.MOST);
    programs.clear();
    assertThat(open).hasValue(0);
  }

  @Source("kernel void idle() {}")
  interface Idle extends Binding {}

  @Test
  void aHolderIsNoLeakOfTheTaskThatCausedIt() {
    try (LeakWatch watch = LeakWatch.start()) {
      programs.keep("a", () -> Device.best().bind(Idle.class), LONG);
      assertThat(watch.undisposed()).isEmpty();
    } finally {
      programs.clear();
    }
  }

  @Test
  void letsGoByItself() {
    programs.keep("a", this::bind, Duration.ofMillis(1));

    Await.until("the holder is disposed of", () -> open.get() == 0);
  }

  @Test
  void aFailedBuildIsTriedAgain() {
    var failure = new IllegalStateException();
    assertThatThrownBy(
            () ->
                programs.keep(
                    "a",
                    () -> {
                      throw failure;
                    },
                    LONG))
        .isSameAs(failure);

    programs.keep("a", this::bind, LONG);
    assertThat(open).hasValue(1);
    programs.clear();
  }

  @Test
  void losesNothingWhenKeepingRacesExpiryAndClearing() throws InterruptedException {
    Threads.run(
        4,
        number -> {
          for (int i = 0; i < 500; i++) {
            programs.keep(i % 40, this::bind, number == 0 ? Duration.ZERO : LONG);
            if (i % 100 == number) {
              programs.clear();
            }
          }
        });
    programs.clear();

    Await.until("every holder is disposed of", () -> open.get() == 0);
  }

  /** Returns a binding whose one use is to be disposed of. */
  private Binding bind() {
    open.incrementAndGet();
    return (Binding)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {Binding.class},
            (proxy, method, arguments) -> open.decrementAndGet());
  }
}
