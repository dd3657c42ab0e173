package io.kernelbind.internal.parallel;

import io.kernelbind.internal.Daemons;
import io.kernelbind.internal.JvmItem;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.Phaser;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One work-group on the JVM. Its items run in turn on one thread, unless the first comes to a
 * barrier. Then each of the others gets a thread too.
 */
final class WorkGroup implements JvmItem.Group {
  private static final Executor THREADS =
      new ThreadPoolExecutor(
          0,
          Integer.MAX_VALUE,
          1,
          TimeUnit.SECONDS,
          new SynchronousQueue<>(),
          work -> Daemons.thread("kernelbind-item", work));

  /** Ends an item that waits for one which has failed. */
  private static final class Abandoned extends Error {
    private static final long serialVersionUID = 1;

    Abandoned() {
      super(null, null, false, false);
    }
  }

  private final JvmItem first;
  private final int[] corner;
  private final int items;
  private final Runnable body;
  private final List<Object> locals = new ArrayList<>(0);

  /** Made by the first item's first barrier, and ended by any item that ends. */
  private @Nullable Phaser meeting;

  private @Nullable CountDownLatch running;
  private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();

  /** The thread is running as {@code first}, which has the ids of the group's first item. */
  WorkGroup(JvmItem first, Runnable body) {
    this.first = first;
    this.corner = first.id.clone();
    this.items = first.localSize[0] * first.localSize[1] * first.localSize[2];
    this.body = body;
  }

  /** Returns what an item has thrown, if one has. */
  @Nullable Throwable run() {
    for (int number = 0; number < items && running == null && failure.get() == null; number++) {
      runAs(first, number);
    }
    CountDownLatch others = running;
    if (others != null) {
      Daemons.await(() -> others.await(1, TimeUnit.DAYS));
    }
    return failure.get();
  }

  private void runAs(JvmItem item, int number) {
    for (int dimension = 0, rest = number; dimension < 3; rest /= item.localSize[dimension++]) {
      item.id[dimension] = corner[dimension] + rest % item.localSize[dimension];
    }
    item.group = this;
    item.locals = 0;
    try {
      body.run();
    } catch (Abandoned e) {
      // Another item's failure stands.
    } catch (Throwable e) {
      failure.compareAndSet(null, e);
    } finally {
      if (meeting != null) {
        meeting.forceTermination();
      }
    }
  }

  @Override
  public void barrier() {
    if (meeting == null && Arrays.equals(first.id, corner)) {
      startOthers();
    }
    Phaser all = meeting;
    int phase = all == null ? -1 : all.arrive();
    // An item may end as soon as all have arrived, which is no fault of those that have yet to
    // wake.
    if (all == null
        || phase < 0
        || (all.awaitAdvance(phase) < 0 && (all.getPhase() & Integer.MAX_VALUE) == phase)) {
      throw stranded();
    }
  }

  private Error stranded() {
    failure.compareAndSet(
        null,
        new IllegalStateException("This barrier was reached by only some items of the work-group"));
    return new Abandoned();
  }

  private void startOthers() {
    var ended = new CountDownLatch(items - 1);
    meeting = new Phaser(items);
    running = ended;
    for (int number = 1; number < items; number++) {
      int own = number;
      var item = new JvmItem(first.offset, first.size, first.localSize);
      try {
        THREADS.execute(
            () -> {
              item.run(() -> runAs(item, own));
              ended.countDown();
            });
      } catch (RuntimeException | Error e) {
        IntStream.range(number, items).forEach(left -> ended.countDown());
        throw e;
      }
    }
  }

  @Override
  public Object local(int call, Class<?> type, int length) {
    Object array;
    synchronized (locals) {
      if (locals.size() == call) {
        locals.add(Array.newInstance(type.getComponentType(), length));
      }
      array = locals.get(call);
    }
    barrier();
    return array;
  }
}
