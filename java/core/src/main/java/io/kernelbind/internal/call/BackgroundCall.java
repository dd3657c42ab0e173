package io.kernelbind.internal.call;

import io.kernelbind.KernelbindException;
import io.kernelbind.internal.Daemons;
import io.kernelbind.internal.VirtualThreads;
import io.kernelbind.internal.Workers;
import io.kernelbind.internal.jni.Bridge;
import io.kernelbind.internal.jni.Native;
import io.kernelbind.internal.memory.Region;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A call that goes on after it has returned. A thread of its own waits for it and runs its
 * callbacks, so that no callback holds up another future.
 */
public final class BackgroundCall implements Footprint.Owner {
  private static final Executor WAITERS = new Workers(Callbacks.THREAD, Integer.MAX_VALUE);

  private final Launch launch;
  private final Semaphore places;
  private final JavaMemory memory = new JavaMemory();
  private final Footprint footprint = new Footprint(this);
  private final CountDownLatch ended = new CountDownLatch(1);
  private final CompletableFuture<@Nullable Object> future = new CallFuture();
  private volatile long job;
  private boolean running;

  /** Given up if the heap has no room even to fail the future. */
  @SuppressWarnings("unused")
  private byte @Nullable [] spare = new byte[32];

  /** A kernel cannot be called back, but a split call can stop between its pieces. */
  private final class CallFuture extends CompletableFuture<@Nullable Object> {
    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
      byte[] stop = launch.stop;
      if (stop == null) {
        return false;
      }
      // First, since a callback of the cancelled future may wait for the call.
      stop[0] = 1;
      return super.cancel(false);
    }
  }

  private BackgroundCall(Launch launch) {
    this.launch = launch;
    this.places = launch.device.backgroundCalls(launch.callee.where());
  }

  /** Bad arguments throw, and what goes wrong on the device fails the future. */
  public static CompletableFuture<?> start(Launch launch) {
    if (!launch.awaitMemory()) {
      launch.record(Timeline.EMPTY);
      return CompletableFuture.completedFuture(launch.result.value().get());
    }
    var call = new BackgroundCall(launch);
    byte[] command = launch.encode(call.memory);
    // A virtual thread that held a permit could be kept from its carrier by others that want one.
    Boolean unused = VirtualThreads.offCarrier(call.places, () -> call.begin(command));
    if (call.memory.items.stream().anyMatch(item -> item.written && item.region.isHidden())) {
      // No later call could tell that it must wait for this memory.
      call.await();
    }
    return call.future;
  }

  private boolean begin(byte[] command) {
    long since = System.nanoTime();
    Callbacks.awaitRoom();
    places.acquireUninterruptibly();
    launch.waitedSince(since);
    launch.device.load.incrementAndGet();
    try {
      launch.inTurn(() -> submit(command));
      launch.session.backgroundCalls.add(this);
      for (Operand operand : launch.operands) {
        // Inputs in Java memory have been taken already, unless the call is split.
        if (operand.writes() || operand.region().isOnDevice() || launch.stop != null) {
          footprint.add(operand.region(), operand.writes());
        }
      }
    } catch (KernelbindException e) {
      end(e);
      return false;
    } catch (RuntimeException | Error e) {
      // Nobody is given the future.
      end(null);
      throw e;
    }
    try {
      WAITERS.execute(this::finish);
    } catch (OutOfMemoryError noMoreThreads) {
      finish();
    }
    return true;
  }

  private boolean submit(byte[] command) {
    job = Native.begin(launch.device.id, command, memory.arrays());
    launch.device.extendTurn();
    running = true;
    return true;
  }

  private void finish() {
    Throwable failure = null;
    try {
      Timeline timeline =
          Bridge.call(
              launch.callee.where(),
              () -> Timeline.of(Native.finish(launch.device.id, job, memory.arrays())));
      // Delivery runs records' constructors, which might want a turn of their own.
      releaseDevice();
      launch.finish(memory, timeline);
    } catch (RuntimeException | Error e) {
      failure = e;
    }
    end(failure);
  }

  private void releaseDevice() {
    if (running) {
      running = false;
      Native.abandon(launch.device.id, job);
      launch.device.endExtendedTurn();
    }
  }

  private void end(@Nullable Throwable failure) {
    releaseDevice();
    if (failure != null || future.isDone()) {
      launch.result.discard().run();
    }
    launch.device.load.decrementAndGet();
    Callbacks.begin();
    places.release();
    ended.countDown();
    try {
      // Callbacks run last to first, so this one makes way before any of the user's can block.
      var unused = future.whenComplete((result, error) -> forget());
      complete(failure);
    } catch (OutOfMemoryError e) {
      complete(failure);
      forget();
    } finally {
      Callbacks.end();
    }
  }

  private void forget() {
    footprint.clear();
    launch.session.backgroundCalls.remove(this);
  }

  /** Others wait for the future, so it must complete even if the heap is full for a while. */
  private void complete(@Nullable Throwable failure) {
    while (true) {
      try {
        // If it is complete already, this wakes whoever has not been woken yet.
        boolean unused =
            failure == null
                ? future.complete(launch.result.value().get())
                : future.completeExceptionally(failure);
        return;
      } catch (OutOfMemoryError e) {
        spare = null;
      }
    }
  }

  /** Waits until the future is complete. Joining it would also wait behind its callbacks. */
  void await() {
    Daemons.await(ended);
    while (!future.isDone()) {
      LockSupport.parkNanos(1000);
    }
  }

  @Override
  public long job() {
    // A split call queues its commands as it goes, so no other can follow them on the device.
    return launch.stop == null ? job : 0;
  }

  @Override
  public void handOver(Region region) {
    await();
  }
}
