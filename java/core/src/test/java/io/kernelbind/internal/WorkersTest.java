package io.kernelbind.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class WorkersTest {
  @Test
  void noTaskWaitsForAnotherWhileThereIsRoom() throws InterruptedException {
    var workers = new Workers("test", Integer.MAX_VALUE);
    for (int tasks = 1; tasks <= 30; tasks++) {
      var allRunning = new CountDownLatch(tasks);
      for (int i = 0; i < tasks; i++) {
        workers.execute(
            () -> {
              allRunning.countDown();
              Daemons.await(allRunning);
            });
      }
      allRunning.await();
      assertThat(allRunning.getCount()).isZero();
    }
  }

  @Test
  void aFewThreadsOutliveTheirTasksErrorsAndEndWhenIdle() throws InterruptedException {
    var workers = new Workers("test", 2);
    var gate = new CountDownLatch(1);
    var done = new CountDownLatch(100);
    Set<Thread> threads = ConcurrentHashMap.newKeySet();
    for (int i = 0; i < 100; i++) {
      workers.execute(
          () -> {
            Daemons.await(gate);
            threads.add(Thread.currentThread());
            done.countDown();
            throw new OutOfMemoryError();
          });
    }
    gate.countDown();
    done.await();

    assertThat(threads).hasSizeBetween(1, 2);
    for (Thread thread : threads) {
      thread.join();
    }
  }
}
