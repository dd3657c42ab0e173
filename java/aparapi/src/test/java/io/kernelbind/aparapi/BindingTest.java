package io.kernelbind.aparapi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.aparapi.ProfileInfo;
import com.aparapi.Range;
import com.aparapi.device.Device;
import com.aparapi.device.OpenCLDevice;
import com.aparapi.opencl.OpenCL;
import io.kernelbind.Kernel;
import io.kernelbind.testing.Await;
import io.kernelbind.testing.Drivers;
import io.kernelbind.testing.InProcess;
import io.kernelbind.testing.Jdk;
import io.kernelbind.testing.Jvm;
import io.kernelbind.testing.Scale;
import io.kernelbind.testing.Threads;
import io.kernelbind.testing.Witness;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class BindingTest extends Fixture {
  private static final Range ONE = Range.create(1);

  @Test
  void theTransferMethodsDoNothingAndChain() {
    Basics basics = bind(Basics.class);
    int[] array = {1};
    assertThat(basics.begin().put(array).put(new char[1]).get(array).end()).isSameAs(basics);
    assertThat(array).containsExactly(1);
    assertThat(basics.getProfileInfo()).isEmpty();
  }

  @Test
  void objectMethodsAndDefaultMethodsWork() {
    Basics basics = bind(Basics.class);
    assertThat(basics).isIn(List.of(basics)).isNotEqualTo(bind(Basics.class));
    assertThat(basics.hashCode()).isEqualTo(System.identityHashCode(basics));
    assertThat(basics.toString()).contains("Basics", device.getName());
    assertThat(basics.filled(2, 7)).containsExactly(7, 7);
  }

  /** As Kotlin compiles an interface whose {@code stamped} has a body. */
  interface Kotlin extends OpenCL<Kotlin>, AutoCloseable {
    @Kernel("{ out[0] = 1; }")
    void stamp(Range range, @GlobalReadWrite("out") int[] out);

    int stamped(int plus);

    @Override
    void close();

    @Override
    Kotlin end();

    final class DefaultImpls {
      public static int stamped(Kotlin self, int plus) {
        int[] out = new int[1];
        self.stamp(ONE, out);
        return out[0] + plus;
      }
    }
  }

  @Test
  void kotlinBodiesAndRedeclaredMethodsWork() {
    Kotlin kotlin = device.bind(Kotlin.class);
    try (kotlin) {
      assertThat(kotlin.end().stamped(2)).isEqualTo(3);
    }
    assertThatIllegalStateException().isThrownBy(kotlin::end);
  }

  @Test
  void disposeMayBeRepeatedButNothingElseFollowsIt() {
    Basics basics = bind(Basics.class);
    assertThat(basics.dispose().dispose()).isSameAs(basics);
    assertThat(basics.toString()).contains("disposed");
    for (Runnable use :
        List.<Runnable>of(
            () -> basics.fill(ONE, new int[1], 1),
            () -> basics.put(new int[1]),
            () -> basics.dispose(new int[1]),
            basics::end,
            basics::getProfileInfo)) {
      assertThatIllegalStateException().isThrownBy(use::run).withMessageContaining("disposed");
    }
  }

  @Test
  void theProfileHasTheLastCallsStepsInOrder() {
    Basics basics = bind(Basics.class);
    basics.filled(1, 1);
    basics.count(ONE, new int[1], 1_000_000);
    List<ProfileInfo> steps = basics.getProfileInfo();
    assertThat(steps)
        .map(step -> step.getType() + " " + step.getLabel())
        .containsExactly("R counters", "X count", "W counters");
    for (ProfileInfo step : steps) {
      assertThat(new long[] {step.getQueued(), step.getSubmit(), step.getStart(), step.getEnd()})
          .isSorted();
    }
    // No device makes a million dependent increments of memory in 50 microseconds.
    assertThat(steps.get(1).getEnd() - steps.get(1).getStart()).isGreaterThan(50_000);
    assertThat(basics.getProfileInfo()).hasToString(steps.toString());
  }

  @Test
  void withDeviceTimesTurnedOffCallsAreRightAndHaveNoSteps() {
    System.setProperty("kernelbind.profile", "false");
    try {
      Basics basics = bind(Basics.class);
      assertThat(basics.filled(2, 7)).containsExactly(7, 7);
      assertThat(basics.getProfileInfo()).isEmpty();
    } finally {
      System.clearProperty("kernelbind.profile");
    }
  }

  @Test
  void eightThreadsShareABindingAndEachHasItsOwnProfile() throws InterruptedException {
    Basics basics = bind(Basics.class);
    Threads.run(
        8,
        number -> {
          assertThat(basics.getProfileInfo()).isEmpty();
          for (int i = 0; i < Scale.of(100, 5000); i++) {
            int[] out = new int[64];
            if (number % 2 == 0) {
              basics.fill(Range.create(64), out, number);
            } else {
              basics.count(Range.create(64), out, number);
            }
            assertThat(out).containsOnly(number);
            assertThat(basics.getProfileInfo())
                .filteredOn(step -> step.getType() == ProfileInfo.TYPE.X)
                .map(ProfileInfo::getLabel)
                .containsExactly(number % 2 == 0 ? "fill" : "count");
          }
        });
  }

  @Test
  void aBindingKeepsNoDeadThread() throws InterruptedException {
    Basics basics = bind(Basics.class);
    List<WeakReference<Thread>> callers = new ArrayList<>();
    Threads.run(
        1,
        number -> {
          basics.filled(1, 1);
          callers.add(new WeakReference<>(Thread.currentThread()));
        });
    Await.collectingUntil("the thread is collected", () -> callers.get(0).get() == null);
  }

  @Test
  void droppedBindingsAreReclaimed() {
    List<Basics> bindings = new ArrayList<>();
    for (int i = 0; i < Scale.of(50, 5000); i++) {
      bindings.add(device.bind(Basics.class).fill(ONE, new int[1], i));
    }
    device.unwrap().trim();
    assertThat(Witness.held()).as("held for %d bindings", bindings.size()).isPositive();
    bindings.clear();
    Await.collectingUntil(
        "the driver holds nothing",
        () -> {
          device.unwrap().trim();
          return Witness.held() == 0;
        });
  }

  static List<Jdk> jdks() {
    return Scale.jdks(Jdk.oldest(), Jdk.newest());
  }

  /** These need arrays that are really pinned, which {@code -Xcheck:jni} would copy. */
  @ParameterizedTest
  @MethodSource("jdks")
  void freshArraysFitASmallHeapAndCollectionsChangeNoResult(Jdk jdk) {
    assertThat(
            Jvm.of(Churn.class).on(jdk).uncheckedJni().flags("-Xmx64m", "-XX:+UseG1GC").succeed())
        .contains("all right");
  }

  static final class Churn {
    public static void main(String[] args) {
      Basics basics = ((OpenCLDevice) Device.best()).bind(Basics.class);
      for (int i = 1; i <= Scale.of(64, 2000); i++) {
        int[] fresh = new int[1 << 20];
        basics.fill(Range.create(fresh.length, 64), fresh, i);
        assertThat(new int[] {fresh[0], fresh[fresh.length - 1]}).containsOnly(i);
      }
      for (int i = 0; i < Scale.of(3, 30); i++) {
        int[] counters = new int[1 << 14];
        var call =
            CompletableFuture.runAsync(
                () -> basics.count(Range.create(counters.length, 64), counters, 5000));
        do {
          System.gc();
        } while (!call.isDone());
        call.join();
        assertThat(counters).containsOnly(5000);
      }
      basics.dispose();
      Witness.assertClean();
      System.out.println("all right");
    }
  }

  @Test
  @InProcess("a helper registers no Java array")
  void disposingAnArrayFreesWhatIsHeldForIt() {
    assumeTrue(Drivers.isPocl(io.kernelbind.Device.best()), "it needs PoCL");
    assertThat(
            Jvm.of(Release.class)
                .witness("gpu")
                .uncheckedJni()
                .flags("-XX:+UseG1GC")
                .property("kernelbind.transfer", "registered")
                .succeed())
        .contains("held: 2, 1, then 7");
  }

  static final class Release {
    public static void main(String[] args) {
      OpenCLDevice device = (OpenCLDevice) Device.best();
      Basics basics = device.bind(Basics.class);
      int[] first = new int[1 << 20];
      int[] second = new int[1 << 20];
      Range range = Range.create(first.length, 64);
      for (int i = 0; i < 4; i++) {
        basics.fill(range, first, i).fill(range, second, i);
      }
      long before = device.unwrap().usage().objects(io.kernelbind.Usage.Kind.PINNED_ARRAY);
      basics.dispose(first);
      long after = device.unwrap().usage().objects(io.kernelbind.Usage.Kind.PINNED_ARRAY);
      basics.fill(range, first, 7).fill(range, second, 7).dispose();
      System.out.println("held: " + before + ", " + after + ", then " + first[0]);
      Witness.assertClean();
    }
  }
}
