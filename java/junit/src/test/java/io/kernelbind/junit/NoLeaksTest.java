package io.kernelbind.junit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;

import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.junit.DoublerTest.Doubler;
import io.kernelbind.testing.Await;
import io.kernelbind.testing.Threads;
import io.kernelbind.testing.Witnessed;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.testkit.engine.EngineTestKit;
import org.junit.platform.testkit.engine.Event;
import org.junit.platform.testkit.engine.Events;

/** Runs the classes below, which stand for a user's tests, and looks at how they end. */
@Witnessed
class NoLeaksTest {
  private static final Queue<AutoCloseable> LEFT_OPEN = new ConcurrentLinkedQueue<>();

  @AfterEach
  void closeWhatWasLeft() throws Exception {
    while (!LEFT_OPEN.isEmpty()) {
      LEFT_OPEN.remove().close();
    }
  }

  @NoLeaks
  static class LeakyCase {
    @Test
    void binding() {
      LEFT_OPEN.add(Device.best().bind(Doubler.class));
    }

    @Test
    void arrays() {
      for (int i = 0; i < 3; i++) {
        LEFT_OPEN.add(array());
      }
      LEFT_OPEN.add(Device.best().allocateHost(int[].class, 4));
    }

    @Test
    void otherThread() throws InterruptedException {
      Threads.run(1, number -> LEFT_OPEN.add(array()));
    }

    @Test
    void collected() {
      long before = Device.best().usage().bytes();
      array().fill(1);
      Await.collectingUntil("it is reclaimed", () -> Device.best().usage().bytes() <= before);
    }

    @Test
    void tidy() {
      array().close();
    }

    @Nested
    class Inner {
      @Test
      void nested() {
        LEFT_OPEN.add(array());
      }
    }
  }

  @Test
  void failsJustTheTestsThatLeakAndShowsWhere() {
    Map<String, Throwable> failures = failures(LeakyCase.class, 6);

    assertThat(failures)
        .containsOnlyKeys("binding()", "arrays()", "otherThread()", "collected()", "nested()");
    assertThat(failures.get("binding()"))
        .isInstanceOf(AssertionError.class)
        .hasMessageContainingAll("did not dispose of", "Doubler", "binding(NoLeaksTest.java:");
    assertThat(failures.get("binding()").getCause()).hasStackTraceContaining("LeakyCase.binding");
    assertThat(failures.get("arrays()")).hasMessageContaining("(3 times)");
    assertThat(failures.get("arrays()").getSuppressed()).hasSize(1);
  }

  @NoLeaks
  static class FixtureCase {
    static DeviceArray<int[]> ofClass;
    final DeviceArray<int[]> ofInstance = array();
    DeviceArray<int[]> ofTest;

    @BeforeAll
    static void openClass() {
      ofClass = array();
    }

    @BeforeEach
    void open() {
      ofTest = array();
    }

    @RepeatedTest(2)
    void copies() {
      ofClass.copyTo(ofTest);
    }

    @AfterEach
    void close() {
      ofTest.close();
      ofInstance.close();
    }

    @AfterAll
    static void closeClass() {
      ofClass.close();
    }
  }

  @Test
  void allowsFixturesThatAreClosed() {
    assertThat(failures(FixtureCase.class, 2)).isEmpty();
  }

  @NoLeaks
  static class ForgottenFieldCase {
    final DeviceArray<int[]> field = array();

    @Test
    void usesIt() {
      LEFT_OPEN.add(field);
    }
  }

  @Test
  void failsTheClassForWhatItsConstructorLeft() {
    Map<String, Throwable> failures = failures(ForgottenFieldCase.class, 1);

    assertThat(failures).containsOnlyKeys("NoLeaksTest$ForgottenFieldCase");
    assertThat(failures.values().iterator().next()).hasStackTraceContaining("FieldCase.<init>");
  }

  @NoLeaks
  static class AutoCloseCase {
    @AutoClose static DeviceArray<int[]> ofClass;
    @AutoClose DeviceArray<int[]> ofTest;

    @BeforeAll
    static void openClass() {
      ofClass = array();
    }

    @Test
    void tidy() {
      ofTest = array();
    }

    @Test
    void leaky() {
      ofTest = array();
      LEFT_OPEN.add(array());
    }
  }

  @Test
  void waitsForFieldsThatJunitCloses() {
    Map<String, Throwable> failures = failures(AutoCloseCase.class, 2);

    assertThat(failures).containsOnlyKeys("leaky()");
    assertThat(failures.get("leaky()")).hasStackTraceContaining("did not dispose of");
  }

  static class OneMethodCase {
    @Test
    @NoLeaks
    void checked() {
      LEFT_OPEN.add(array());
      throw new IllegalStateException("the test's own failure");
    }

    @Test
    void unchecked() {
      LEFT_OPEN.add(array());
    }
  }

  @Test
  void checksOneMethodAndKeepsItsOwnFailureFirst() {
    Map<String, Throwable> failures = failures(OneMethodCase.class, 2);

    assertThat(failures).containsOnlyKeys("checked()");
    assertThat(failures.get("checked()")).hasMessage("the test's own failure");
    assertThat(failures.get("checked()").getSuppressed()[0])
        .hasMessageContaining("did not dispose");
  }

  @NoLeaks
  static class OverlappingCase {
    @RepeatedTest(12)
    void holdsAnArray() throws InterruptedException {
      try (var array = array()) {
        Thread.sleep(10);
      }
    }
  }

  @Test
  void blamesNoTestForAnotherThatRunsInParallel() {
    assertThat(failures(OverlappingCase.class, 12)).isEmpty();
  }

  private static DeviceArray<int[]> array() {
    return Device.best().allocate(int[].class, 4);
  }

  /** Returns the failures of tests and classes by name. Only the overlapping case is parallel. */
  private static Map<String, Throwable> failures(Class<?> type, int tests) {
    String parallel = "junit.jupiter.execution.parallel.";
    var results =
        EngineTestKit.engine("junit-jupiter")
            .selectors(selectClass(type))
            .configurationParameter(parallel + "enabled", "" + (type == OverlappingCase.class))
            .configurationParameter(parallel + "mode.default", "concurrent")
            .configurationParameter(parallel + "config.strategy", "fixed")
            .configurationParameter(parallel + "config.fixed.parallelism", "4")
            .execute();
    Events finished = results.testEvents().finished();
    assertThat(finished.count()).isEqualTo(tests);
    var failures = new TreeMap<String, Throwable>();
    List<Event> failed = results.allEvents().failed().list();
    for (Event event : failed) {
      failures.put(
          event.getTestDescriptor().getDisplayName(),
          event.getRequiredPayload(TestExecutionResult.class).getThrowable().orElseThrow());
    }
    return failures;
  }
}
