package io.kernelbind.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kernelbind.Binding;
import io.kernelbind.Device;
import io.kernelbind.DeviceArray;
import io.kernelbind.Each;
import io.kernelbind.Handles;
import io.kernelbind.InOut;
import io.kernelbind.Scope;
import io.kernelbind.testing.Await;
import io.kernelbind.testing.InProcess;
import io.kernelbind.testing.Jdk;
import io.kernelbind.testing.Jvm;
import io.kernelbind.testing.Threads;
import io.kernelbind.testing.Witness;
import io.kernelbind.testing.Witnessed;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Phaser;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.StreamHandler;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.lwjgl.opencl.CL10;

/**
 * Lends handles to LWJGL and to {@code java.lang.foreign}. The sgemm sample's tests do to CLBlast.
 */
@Witnessed
@InProcess("an isolated device lends nothing")
@EnabledOnOs(value = OS.LINUX, architectures = "amd64")
class BorrowTest {
  interface Maths extends Binding {
    @Each("x -> { x += 1; }")
    CompletableFuture<Void> increment(@InOut DeviceArray<int[]> x);
  }

  private final Device device = Device.best();
  private final Scope scope = device.scope();

  @BeforeAll
  static void nameTheLoader() {
    System.setProperty("org.lwjgl.opencl.libname", "libOpenCL.so.1");
  }

  @AfterEach
  void close() {
    scope.close();
  }

  @Test
  void earlierCallsComeFirstAndClosingWaits() {
    DeviceArray<int[]> from = scope.allocate(int[].class, 1 << 20).slice(3, 2);
    DeviceArray<int[]> to = scope.allocate(int[].class, 2);
    var earlier = scope.bind(Maths.class).increment(from);
    try (Handles cl = device.borrow(from, to)) {
      CL10.clEnqueueCopyBuffer(
          cl.queue(),
          cl.memory(from),
          cl.memory(to),
          cl.offset(from),
          cl.offset(to),
          8,
          null,
          null);
    }
    assertThat(to.read()).containsExactly(1, 1);
    earlier.join();
  }

  @Test
  void theForeignFunctionExampleRuns() throws URISyntaxException {
    Path source = Path.of(BorrowTest.class.getResource("ForeignCopy.java").toURI());
    for (Jdk jdk : Jdk.all().stream().filter(each -> each.version() >= 22).toList()) {
      assertThat(Jvm.ofSource(source).on(jdk).succeed()).contains("[1, 2]");
    }
  }

  @Test
  void aDisposedArrayStaysValidUntilTheHandlesClose() {
    DeviceArray<int[]> from = scope.upload(new int[] {7});
    DeviceArray<int[]> to = scope.allocate(int[].class, 1);
    Handles cl = device.borrow(from, to);
    from.dispose();
    device.trim();
    scope.upload(new int[] {8});
    assertThat(
            CL10.clEnqueueCopyBuffer(
                cl.queue(), cl.memory(from), cl.memory(to), 0, 0, 4, null, null))
        .isZero();
    cl.close();
    cl.close();
    assertThat(to.read()).containsExactly(7);
    assertThatThrownBy(cl::queue)
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContaining("closed");
  }

  @Test
  void otherThreadsWaitAndThisOneIsRefused() {
    DeviceArray<int[]> from = scope.upload(new int[] {7});
    DeviceArray<int[]> to = scope.allocate(int[].class, 1);
    CompletableFuture<int[]> read;
    try (Handles cl = device.borrow(from, to)) {
      read = CompletableFuture.supplyAsync(to::read);
      assertThatThrownBy(to::read).hasMessageContaining("close the Handles first");
      assertThatThrownBy(() -> read.get(100, TimeUnit.MILLISECONDS))
          .isInstanceOf(TimeoutException.class);
      CL10.clEnqueueCopyBuffer(cl.queue(), cl.memory(from), cl.memory(to), 0, 0, 4, null, null);
    }
    assertThat(read.join()).containsExactly(7);
  }

  @Test
  void ofTwoBorrowersThatWouldWaitForEachOtherOneIsRefused() throws InterruptedException {
    List<DeviceArray<int[]>> arrays = List.of(scope.upload(new int[1]), scope.upload(new int[1]));
    var bothHold = new Phaser(2);
    var refusals = new CopyOnWriteArrayList<IllegalStateException>();
    Threads.run(
        2,
        own -> {
          try (Handles unused = device.borrow(arrays.get(own))) {
            bothHold.arriveAndAwaitAdvance();
            assertThat(arrays.get(1 - own).read()).containsExactly(0);
          } catch (IllegalStateException e) {
            refusals.add(e);
          }
        });
    assertThat(refusals).singleElement().asString().contains("borrow them all at once");
  }

  @Test
  void backgroundCallsThatWaitForALoanHoldUpNoOthers() {
    DeviceArray<int[]> lent = scope.allocate(int[].class, 1);
    DeviceArray<int[]> other = scope.allocate(int[].class, 1);
    Maths maths = scope.bind(Maths.class);
    var callers = new ArrayList<Thread>();
    try (Handles unused = device.borrow(lent)) {
      for (int i = 0; i < 70; i++) {
        callers.add(new Thread(() -> maths.increment(lent).join()));
        callers.get(i).start();
      }
      Await.until(
          "all wait",
          () -> callers.stream().allMatch(it -> it.getState() == Thread.State.TIMED_WAITING));
      assertThat(
              CompletableFuture.runAsync(
                  () -> maths.increment(other).join(), Meanwhile::startDaemon))
          .succeedsWithin(1, TimeUnit.MINUTES);
    }
    Await.until("all have ended", () -> callers.stream().noneMatch(Thread::isAlive));
    assertThat(lent.read()).containsExactly(70);
  }

  @Test
  void aCrowdThatWaitsForALoanAsksForOneCollection() {
    String log = Jvm.of(Crowd.class).on(Jdk.newest()).flags("-Xlog:gc").succeed();
    assertThat(log.lines().filter(line -> line.contains("System.gc()"))).hasSizeLessThan(3);
  }

  static final class Crowd {
    public static void main(String[] arguments) throws InterruptedException {
      try (DeviceArray<int[]> x = Device.best().upload(new int[] {7})) {
        var reads = new ArrayList<CompletableFuture<int[]>>();
        try (Handles unused = Device.best().borrow(x)) {
          for (int i = 0; i < 40; i++) {
            reads.add(CompletableFuture.supplyAsync(x::read, Meanwhile::startDaemon));
          }
          Thread.sleep(2500);
        }
        reads.forEach(read -> assertThat(read.join()).containsExactly(7));
      }
    }
  }

  @Test
  void forgottenHandlesAreReclaimedAndReported() {
    assertThat(Jvm.of(Forgetful.class).succeed())
        .contains("The Handles of", "Forgetful.main", "read [7]");
  }

  static final class Forgetful {
    public static void main(String[] arguments) {
      var reported = new CountDownLatch(1);
      // The console's handler comes first.
      Logger.getLogger("")
          .addHandler(
              new StreamHandler() {
                @Override
                public synchronized void publish(LogRecord report) {
                  reported.countDown();
                }
              });
      try (DeviceArray<int[]> x = Device.best().upload(new int[] {7})) {
        Handles unused = Device.best().borrow(x);
        unused = null;
        System.out.println(
            "read " + Arrays.toString(CompletableFuture.supplyAsync(x::read).join()));
      }
      Witness.assertClean();
      Await.until("the report", () -> reported.getCount() == 0);
    }
  }

  @Test
  void aHookRunsWhileTheContextIsStillThere() {
    assertThat(Jvm.of(Hooked.class).property("kernelbind.linger", 0).succeed())
        .contains("contexts at the hook: [1, 1]");
  }

  static final class Hooked {
    public static void main(String[] arguments) {
      List<Long> contexts = new CopyOnWriteArrayList<>();
      Device.best().beforeRelease(() -> contexts.add(Witness.count("held.context")));
      for (int i = 0; i < 2; i++) {
        Device.best().borrow().close();
        Witness.assertClean();
      }
      System.out.println("contexts at the hook: " + contexts);
    }
  }

  @Test
  void whatCannotBeLentIsRefusedWithTheReason() {
    DeviceArray<int[]> x = scope.allocate(int[].class, 1);
    DeviceArray<int[]> other = scope.allocate(int[].class, 1);
    device.batch(() -> assertThatThrownBy(() -> device.borrow(x)).hasMessageContaining("batch"));
    assertThatThrownBy(() -> device.isolated().borrow()).hasMessageContaining("isolated");
    try (Handles cl = device.borrow(x)) {
      assertThatThrownBy(() -> cl.memory(other)).hasMessageContaining("has not been borrowed");
    }
    x.dispose();
    assertThatThrownBy(() -> device.borrow(other, x)).isInstanceOf(IllegalStateException.class);
    assertThat(other.read()).containsExactly(0);
  }

  @Test
  void aCallThatHasWaitedForOneLoanWaitsForAnotherThatBeganMeanwhile() {
    DeviceArray<int[]> from = scope.upload(new int[] {7});
    DeviceArray<int[]> to = scope.upload(new int[] {0});
    for (DeviceArray<int[]> first : List.of(from, to)) {
      Handles earlier = device.borrow(first);
      CompletableFuture<Void> copy = CompletableFuture.runAsync(() -> from.copyTo(to));
      assertWaits(copy);
      try (Handles unused = device.borrow(first.equals(from) ? to : from)) {
        earlier.close();
        assertWaits(copy);
      }
      copy.join();
    }
  }

  private static void assertWaits(CompletableFuture<?> call) {
    assertThatThrownBy(() -> call.get(200, TimeUnit.MILLISECONDS))
        .isInstanceOf(TimeoutException.class);
  }
}
