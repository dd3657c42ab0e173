package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.kernelbind.Device;
import io.kernelbind.Program;
import io.kernelbind.testing.Jdk;
import io.kernelbind.testing.Jvm;
import io.kernelbind.testing.Scale;
import io.kernelbind.testing.Witnessed;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The JVM may end at any moment, with its own status and with no crash. */
@Witnessed
class ExitTest {
  enum Way {
    EXIT(42),
    HALT(43),
    END_OF_MAIN(0),
    TERMINATION(128 + 15);

    final int status;

    Way(int status) {
      this.status = status;
    }
  }

  enum Moment {
    STARTING,
    BUILDING,
    CALLING,
    IN_A_KERNEL_THAT_NEVER_ENDS,
    IDLE
  }

  /** Four ways and five moments have no common factor, so twenty runs try every pair. */
  static Stream<Arguments> exits() {
    Random random = new Random(1);
    List<Jdk> jdks = Jdk.all();
    return IntStream.range(0, Scale.of(5, 200))
        .mapToObj(
            run ->
                Arguments.of(
                    Way.values()[(run + 1) % Way.values().length],
                    Moment.values()[run % Moment.values().length],
                    random.nextInt(300),
                    jdks.get(random.nextInt(jdks.size()))));
  }

  @ParameterizedTest(name = "{0}, {2} ms after {1}, on {3}")
  @MethodSource("exits")
  void keepsItsStatusAndLeavesNothing(
      Way way, Moment moment, int delay, Jdk jdk, @TempDir Path temporary) {
    boolean windows = OS.WINDOWS.isCurrentOs();
    assumeTrue(!windows || way != Way.TERMINATION, "Windows has no such signal");
    Jvm.Result result =
        Jvm.of(Leaving.class, way, moment, delay)
            .on(jdk)
            .uncheckedJni()
            .withoutWitness()
            .property("java.io.tmpdir", temporary)
            // Every build is new, and would stay in the user's cache.
            .environment(
                "POCL_CACHE_DIR", moment == Moment.BUILDING ? temporary.resolve("pocl") : null)
            .run();

    assertThat(result).isEqualTo(new Jvm.Result(way.status, way == Way.HALT ? "" : "hook ran"));
    assertThat(temporary)
        .isDirectoryNotContaining(
            file ->
                !file.endsWith("pocl") && !(windows && file.toString().endsWith("kernelbind.dll")));
  }

  static class Leaving {
    static final CountDownLatch REACHED = new CountDownLatch(1);

    public static void main(String[] args) throws IOException, InterruptedException {
      Way way = Way.valueOf(args[0]);
      Moment moment = Moment.valueOf(args[1]);
      Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.print("hook ran")));
      for (int i = 0; i < 2; i++) {
        Meanwhile.startDaemon(() -> work(moment));
      }
      REACHED.await();
      Thread.sleep(Integer.parseInt(args[2]));
      switch (way) {
        case EXIT -> System.exit(way.status);
        case HALT -> Runtime.getRuntime().halt(way.status);
        case END_OF_MAIN -> {}
        case TERMINATION -> {
          new ProcessBuilder("sh", "-c", "kill " + ProcessHandle.current().pid()).start();
          Thread.sleep(Long.MAX_VALUE);
        }
      }
    }

    static void work(Moment moment) {
      try {
        if (moment == Moment.STARTING) {
          REACHED.countDown();
        }
        Device device = Device.best();
        for (int i = 0; moment == Moment.BUILDING; i++) {
          REACHED.countDown();
          device.bind(Everyday.class, Program.of(Everyday.class).define("BUILD", i)).dispose();
        }
        call(moment);
      } finally {
        REACHED.countDown();
      }
    }

    static void call(Moment moment) {
      try (Everyday kernels = Everyday.bind()) {
        if (moment == Moment.IN_A_KERNEL_THAT_NEVER_ENDS) {
          kernels.spin(Everyday.ONE, new long[2]);
          REACHED.countDown();
          kernels.spin(Everyday.ONE, new long[] {Long.MAX_VALUE, 0});
        }
        do {
          int n = 100_000;
          var future = kernels.addAsync(Everyday.over(n), new int[n], new int[n], n, 1);
          kernels.addAndCheck(n, 1);
          future.join();
          REACHED.countDown();
        } while (moment != Moment.IDLE);
      }
    }
  }
}
