package io.kernelbind.junit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;

import com.aparapi.device.OpenCLDevice;
import com.aparapi.opencl.OpenCL;
import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.Each;
import io.kernelbind.LeakWatch;
import io.kernelbind.Parallel;
import io.kernelbind.Range;
import io.kernelbind.Scope;
import io.kernelbind.Source;
import io.kernelbind.Split;
import io.kernelbind.algorithms.Algorithms;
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
  static class ParallelCase {
    @AutoClose static Parallel shared;

    @BeforeAll
    static void openClass() {
      shared = Parallel.on(Device.best());
    }

    @Test
    void buildsCodeForTheSharedOne() {
      assertThat(shared.fastMath().sumLong(4, i -> i)).isEqualTo(6);
    }

    @Test
    void closesAllWithItsOwn() {
      try (Parallel own = Parallel.on(Device.best())) {
        int[] x = {1, 2};
        own.keep(x);
        assertThat(own.fastMath().sumLong(2, i -> x[i])).isEqualTo(3);
      }
    }

    @Test
    void leavesOneOpen() {
      LEFT_OPEN.add(Parallel.on(Device.best()).fastMath());
    }

    @Test
    void leavesAnArrayKept() {
      LEFT_OPEN.add(shared.keep(new int[1]));
    }
  }

  @Test
  void aParallelIsOneThingWithAllItsCode() {
    Map<String, Throwable> failures = failures(ParallelCase.class, 4);

    assertThat(failures).containsOnlyKeys("leavesOneOpen()", "leavesAnArrayKept()");
    assertThat(failures.get("leavesOneOpen()"))
        .hasMessageContainingAll("Parallel", "leavesOneOpen(NoLeaksTest.java:")
        .hasMessageNotContaining("2 times");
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

  @Source("kernel void add(global int* x, global const int* y) { x[get_global_id(0)] += 1; }")
  interface Late extends Binding {
    void add(Range range, @Split int[] x, int[] y);

    @Each("x -> x + 1")
    DeviceArray<int[]> next(DeviceArray<int[]> x);
  }

  interface DropIn extends OpenCL<DropIn> {
    @Kernel("{ x[get_global_id(0)] = 1; }")
    DropIn set(com.aparapi.Range range, @GlobalReadWrite("x") int[] x);
  }

  @NoLeaks
  static class LateCase {
    @AutoClose static Algorithms algorithms;
    @AutoClose static Scope scope;
    @AutoClose static Late late;

    @AutoClose("dispose")
    static DropIn dropIn;

    @BeforeAll
    static void openClass() {
      algorithms = Algorithms.on(Device.best());
      scope = Device.best().scope();
      late = Device.best().bind(Late.class);
      dropIn = ((OpenCLDevice) com.aparapi.device.Device.best()).bind(DropIn.class);
    }

    @Test
    void firstUse() {
      assertThat(algorithms.sum(new int[] {1, 2})).isEqualTo(3);
      dropIn.set(com.aparapi.Range.create(4), new int[4]);
    }

    @Test
    void secondBuild() {
      System.setProperty("kernelbind.memory", "1m");
      int[] x = new int[1 << 19];
      late.add(Range.of(x.length), x, new int[1]);
      assertThat(x).containsOnly(1);
    }

    @Test
    void members() {
      scope.bind(Doubler.class);
      assertThat(late.next(scope.upload(new int[] {1})).read()).containsExactly(2);
    }

    @Test
    void exempt() {
      Algorithms lasting = LeakWatch.exempt(() -> Algorithms.on(Device.best()));
      LEFT_OPEN.addAll(List.of(lasting, LeakWatch.exempt(NoLeaksTest::array)));
      assertThat(lasting.sum(new int[] {1, 2})).isEqualTo(3);
    }

    @Test
    void takenOut() {
      LEFT_OPEN.add(scope.keep(scope.allocate(int[].class, 4)));
    }

    @Test
    void forgottenResult() {
      LEFT_OPEN.add(scope.keep(algorithms.topK(scope.upload(new int[] {1}), 0)));
    }

    @Test
    void forgottenOwner() {
      Algorithms own = Algorithms.on(Device.best());
      LEFT_OPEN.add(own);
      own.sum(new int[1]);
    }
  }

  @Test
  void whatAnObjectMakesLateBelongsToIt() {
    Map<String, Throwable> failures = failures(LateCase.class, 7);

    assertThat(failures).containsOnlyKeys("takenOut()", "forgottenResult()", "forgottenOwner()");
    assertThat(failures.get("forgottenOwner()"))
        .hasStackTraceContaining("\": io.kernelbind.junit.NoLeaksTest$LateCase.forgottenOwner(");
  }

  @NoLeaks
  static class ForgottenOwnerCase {
    final Algorithms field = Algorithms.on(Device.best());

    @Test
    void usesIt() {
      LEFT_OPEN.add(field);
      field.sum(new int[1]);
    }
  }

  @Test
  void failsTheClassForWhatItsForgottenObjectMadeLate() {
    assertThat(failures(ForgottenOwnerCase.class, 1))
        .containsOnlyKeys("NoLeaksTest$ForgottenOwnerCase");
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
