package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.DeviceException;
import io.kernelbind.testing.Await;
import io.kernelbind.testing.Jdk;
import io.kernelbind.testing.Jvm;
import io.kernelbind.testing.Scale;
import io.kernelbind.testing.Threads;
import io.kernelbind.testing.Witness;
import io.kernelbind.testing.Witnessed;
import java.lang.System.Logger.Level;
import java.lang.ref.Reference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** When memory is short, what is idle gives way and calls take turns before any of them fails. */
@Witnessed
class MemoryPressureTest {
  private static final int LENGTH = 16 << 10;
  private static final int ARRAY_BYTES = 4 * LENGTH;
  private static final int SMALL = 100;

  enum Limit {
    BUDGET,
    FULL_DEVICE,
    /** As on a GPU, which finds that it is full only when a buffer is first used. */
    LAZY_DEVICE;

    /** Leaves room for so many arrays, and has calls move theirs through the device's memory. */
    void toArrays(int arrays) {
      System.setProperty("kernelbind.transfer", "staged");
      int bytes = arrays * ARRAY_BYTES;
      switch (this) {
        case BUDGET -> System.setProperty("kernelbind.memory", String.valueOf(bytes));
        case FULL_DEVICE -> Witness.set("memory=" + bytes);
        case LAZY_DEVICE -> Witness.set("lazy_memory=" + bytes);
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void eightThreadsShareRoomForOneCall(Limit limit) throws InterruptedException {
    limit.toArrays(4);
    try (Mixer mixer = Mixer.bind()) {
      Threads.run(
          8,
          thread -> {
            Mixture mixture = new Mixture(LENGTH);
            for (int i = 0; i < Scale.of(100, 3000); i++) {
              mixture.renew().mix(mixer).start(mixer).join();
              mixture.check();
            }
          });
    }
    assertThat(Witness.count("memory.peak")).isLessThanOrEqualTo(4 * ARRAY_BYTES);
  }

  @ParameterizedTest
  @EnumSource
  void thePoolGivesWayToCallsAndArraysOfOtherSizes(Limit limit) {
    limit.toArrays(6);
    Device device = Device.best();
    try (Mixer mixer = Mixer.bind()) {
      for (int length : new int[] {LENGTH, 2 * LENGTH, LENGTH / 2, 2 * LENGTH - 1000}) {
        new Mixture(length).mix(mixer).check();
        assertThat(device.usage().idleBytes()).isPositive();
      }
      try (DeviceArray<int[]> all = device.allocate(int[].class, 6 * LENGTH)) {
        assertThat(all.read()).containsOnly(0);
      }
    }
  }

  @Test
  void thePoolGivesWayToABuild() {
    try (Mixer mixer = Mixer.bind()) {
      new Mixture(SMALL).mix(mixer);
      Witness.set("fail=1," + Witness.OUT_OF_RESOURCES + ",once,clBuildProgram");

      Everyday.bind().dispose();
      assertThat(Witness.count("held.buffer")).isZero();
    }
  }

  @ParameterizedTest
  @EnumSource
  void aBatchNeedsRoomForItsArraysAndNoneForTheirStaging(Limit limit) {
    limit.toArrays(6);
    Mixture first = new Mixture(LENGTH);
    Mixture second = new Mixture(LENGTH);
    try (Mixer mixer = Mixer.bind()) {
      Device.best().batch(() -> List.of(first, second, first).forEach(it -> it.mix(mixer)));
    }
    first.check();
    second.check();
  }

  @ParameterizedTest
  @EnumSource
  void aCallThatCannotFitSaysWhatIsHeldAndTheNextWorks(Limit limit) {
    System.setProperty("kernelbind.patience", "0.1");
    limit.toArrays(4);
    try (Mixer mixer = Mixer.bind()) {
      try (DeviceArray<int[]> inTheWay = Device.best().allocate(int[].class, 2 * LENGTH)) {
        inTheWay.fill(1);
        assertThatThrownBy(() -> new Mixture(LENGTH).mix(mixer))
            .isInstanceOfSatisfying(
                DeviceException.class,
                e -> assertThat(e.isOutOfMemory() && !e.isDeviceLost()).isTrue())
            .hasMessageContainingAll("mix", "131,072 bytes in use")
            .hasMessageContaining(
                limit == Limit.BUDGET ? "kernelbind.memory" : "CL_MEM_OBJECT_ALLOCATION_FAILURE");
        assertThat(inTheWay.read()).containsOnly(1);
      }
      new Mixture(LENGTH).mix(mixer).check();
    }
  }

  @ParameterizedTest
  @EnumSource
  void forgottenArraysAreReclaimedToMakeRoom(Limit limit) {
    limit.toArrays(2);
    for (int i = 0; i < 5; i++) {
      Device.best().allocate(int[].class, LENGTH).fill(i);
    }
    Await.collectingUntil("the last is reclaimed", () -> Device.best().usage().objects() == 0);
  }

  @Test
  void whatIsForgottenInTheHostsMemoryDoesNotPileUp() {
    assumeTrue(Device.best().kind() == Device.Kind.CPU);
    Jvm.of(Forgetful.class).flags("-Xmx128m", "-Xmn96m").succeed();
  }

  static class Forgetful {
    public static void main(String[] args) {
      Device device = Device.best();
      for (int i = 0; i < 40; i++) {
        DeviceArray<byte[]> unused = device.allocateUninitialized(byte[].class, 16 << 20);
        assertThat(device.usage().bytes()).isLessThan(400 << 20);
      }
    }
  }

  @Test
  void thePoolOfALostContextGivesWayToTheNext() {
    Limit.BUDGET.toArrays(4);
    try (Mixer lost = Mixer.bind()) {
      Mixture mixture = new Mixture(LENGTH).mix(lost);
      Witness.set("lose=-9999");
      assertThatThrownBy(() -> mixture.mix(lost)).isInstanceOf(DeviceException.class);

      try (Mixer fresh = Mixer.bind()) {
        mixture.renew().mix(fresh).check();
      }
    }
  }

  static Stream<Arguments> collectors() {
    List<String> names = Scale.isFull() ? List.of("G1", "Parallel", "Serial") : List.of("G1");
    return Jdk.all().stream().flatMap(jdk -> names.stream().map(name -> Arguments.of(jdk, name)));
  }

  /** Pins that put off a collection again and again would end in an {@code OutOfMemoryError}. */
  @ParameterizedTest(name = "{0}, {1}")
  @MethodSource("collectors")
  void callsOnANearlyFullHeapStarveNoOtherThread(Jdk jdk, String collector) {
    Jvm jvm =
        Jvm.of(NearlyFull.class)
            .on(jdk)
            .witness("gpu")
            .uncheckedJni()
            .property("kernelbind.transfer", "registered");
    jvm.flags("-XX:+Use" + collector + "GC", "-Xms96m", "-Xmx96m").succeed();
  }

  static class NearlyFull {
    static volatile byte[] garbage;

    public static void main(String[] args) throws InterruptedException {
      Mixture[] mixtures = {new Mixture(250_000), new Mixture(250_000), new Mixture(250_000)};
      try (Mixer mixer = Mixer.bind()) {
        mixtures[0].mix(mixer).check();
        List<byte[]> ballast = new ArrayList<>();
        try {
          while (true) {
            ballast.add(new byte[32 << 10]);
          }
        } catch (OutOfMemoryError full) {
          for (int freed = 0; freed < 8 << 20; freed += 32 << 10) {
            ballast.remove(ballast.size() - 1);
          }
        }
        try (Meanwhile unused = new Meanwhile(() -> garbage = new byte[4096])) {
          Threads.run(
              mixtures.length,
              thread -> {
                for (int i = 0; i < Scale.of(25, 500); i++) {
                  mixtures[thread].renew().mix(mixer).check();
                }
              });
        } finally {
          Reference.reachabilityFence(ballast);
        }
      }
      Witness.assertClean();
    }
  }

  static List<Jdk> starved() {
    return Scale.jdks(Jdk.oldest());
  }

  @ParameterizedTest
  @MethodSource("starved")
  void aHeapThatRunsOutInTheMiddleOfAnythingLosesNothing(Jdk jdk) {
    Jvm jvm = Jvm.of(RunningOut.class).on(jdk).witness("");
    jvm.flags("-XX:+UseSerialGC", "-XX:-UseTLAB", "-XX:MarkSweepAlwaysCompactCount=1");
    // The first isolated device has the native library in the heap for a moment.
    jvm.flags(Device.best().isIsolated() ? "-Xmx16m" : "-Xmx10m");
    jvm.timeLimit(Duration.ofMinutes(5)).succeed();
  }

  /** Runs each step with no heap at all, and then with a little more each time until it works. */
  static class RunningOut {
    /** A chain, so that the last bytes can be taken and given back. */
    static Object[] ballast;

    /** How many more links each try is given. */
    static final int LINKS = Scale.of(6, 1);

    public static void main(String[] args) {
      // The cleaner logs what was cut short, perhaps when the logger's classes have no heap to
      // load.
      System.getLogger("io.kernelbind").log(Level.WARNING, "A first message", new Throwable());
      Device device = Device.best();
      Mixture mixture = new Mixture(SMALL);
      try (Mixer mixer = Mixer.bind()) {
        starve("bind", () -> Mixer.bind().dispose());
        starve("allocate", () -> device.allocate(int[].class, 1).dispose());
        starve("call", () -> mixture.mix(mixer));
        starve("batch", () -> device.batch(() -> mixture.mix(mixer)));
        starve("start", () -> mixture.start(mixer).join());
        mixture.renew().mix(mixer).check();
      }
      Await.collectingUntil("all is reclaimed", () -> device.usage().objects() == 0);
      Witness.assertClean();
    }

    static void starve(String name, Runnable step) {
      // A class that fails to load for want of heap stays failed.
      assertThat(succeeds(step)).isTrue();
      assertThat(succeeds(() -> ballast = new Object[Integer.MAX_VALUE])).isFalse();
      int failures = 0;
      // Another thread may let go of enough for the step just after the heap was filled.
      for (int sweep = 0; sweep < 10 && failures == 0; sweep++) {
        failures = failuresBeforeSuccess(step);
      }
      assertThat(failures).as("failures to %s", name).isPositive();
    }

    static int failuresBeforeSuccess(Runnable step) {
      int failures = 0;
      for (fill(1 << 14); ; failures++) {
        fill(1);
        for (int link = 0; link < LINKS * failures; link++) {
          ballast = (Object[]) ballast[0];
        }
        if (succeeds(step)) {
          break;
        }
      }
      ballast = null;
      return failures;
    }

    static boolean succeeds(Runnable step) {
      try {
        step.run();
        return true;
      } catch (VirtualMachineError | RuntimeException e) {
        if (e instanceof OutOfMemoryError || e.getCause() instanceof OutOfMemoryError) {
          return false;
        }
        throw e;
      }
    }

    static void fill(int linkLength) {
      try {
        while (true) {
          Object[] link = new Object[linkLength];
          link[0] = ballast;
          ballast = link;
        }
      } catch (OutOfMemoryError full) {
        // No more links of this length fit.
      }
    }
  }
}
