package io.kernelbind.internal.call;

import io.kernelbind.KernelbindException;
import io.kernelbind.internal.Daemons;
import io.kernelbind.internal.call.Command.Operand;
import io.kernelbind.internal.jni.Native;
import io.kernelbind.internal.jni.Protocol.Mode;
import io.kernelbind.internal.jni.Protocol.Need;
import io.kernelbind.internal.jni.Workers;
import io.kernelbind.internal.memory.Region;
import io.kernelbind.internal.translation.Pool;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A call that goes on after it has returned. Workers take it to its end, and complete its future.
 */
final class BackgroundCall extends Job implements Footprint.Owner {
  private final Command command;
  private final Meter meter;
  private final Result result;
  private final Semaphore places;
  private final Footprint footprint = new Footprint(this);

  /** Both mark the moment before the future completes: for threads, and for later calls. */
  private final CountDownLatch over = new CountDownLatch(1);

  private final CompletableFuture<@Nullable Void> ended = new CompletableFuture<>();

  private final CompletableFuture<@Nullable Object> future = new CallFuture();

  /** The end of the calls that it follows on the device, if there are any. */
  private @Nullable CompletableFuture<?> earlier;

  /** Given up if the heap has no room even to fail the future. */
  @SuppressWarnings("unused")
  private byte @Nullable [] spare = new byte[32];

  /** A kernel cannot be called back, but a split call can stop between its pieces. */
  private final class CallFuture extends CompletableFuture<@Nullable Object> {
    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
      if (isInPieces() && !isDone()) {
        BackgroundCall.this.cancel();
        await();
      }
      return isCancelled();
    }
  }

  private BackgroundCall(Command command, Meter meter, Result result) {
    super(meter.session.device, Mode.BACKGROUND);
    this.command = command;
    this.meter = meter;
    this.result = result;
    this.places = device.backgroundCalls(command.where());
  }

  /**
   * Returns the future. Bad arguments throw, and what goes wrong on the device fails the future.
   */
  static CompletableFuture<?> start(Command command, Meter meter, Result result) {
    var call = new BackgroundCall(command, meter, result);
    Ordering ordering = call.takePlace();
    try {
      call.begin(ordering);
    } catch (KernelbindException e) {
      // Earlier calls on its memory must neither see the harm, nor mend it.
      followed(ordering).forEach(BackgroundCall::await);
      call.end(call.conclude(Timeline.EMPTY, e));
    } catch (RuntimeException | Error e) {
      // Nobody is given the future.
      Native.abandon(call.device.id, call.ticket);
      call.end(e);
      throw e;
    }
    if (call.slots.stream().anyMatch(slot -> slot.written && slot.region.isHidden())) {
      // No later call could tell that it must wait for this memory.
      call.await();
    }
    return call.future;
  }

  /** It holds no place while it waits for its memory, since whoever has that may need one. */
  private Ordering takePlace() {
    while (true) {
      Ordering ordering = Ordering.of(command, this, meter);
      if (places.tryAcquire()) {
        device.load.incrementAndGet();
        return ordering;
      }
      long since = System.nanoTime();
      // It looks again now and then, since a virtual thread that is woken first may have no
      // carrier.
      Daemons.await(() -> places.tryAcquire(100, TimeUnit.MILLISECONDS));
      places.release();
      meter.waited += System.nanoTime() - since;
    }
  }

  private static Stream<BackgroundCall> followed(Ordering ordering) {
    return ordering.earlier.stream()
        .flatMap(owner -> Stream.ofNullable(owner instanceof BackgroundCall call ? call : null));
  }

  private void begin(Ordering ordering) {
    CompletableFuture<?>[] ends =
        followed(ordering).map(call -> call.ended).toArray(CompletableFuture<?>[]::new);
    earlier = ends.length == 0 ? null : CompletableFuture.allOf(ends);
    if (earlier == null) {
      command.checkInputs();
    }
    byte[] steps = submit(command, ordering, meter);
    meter.session.backgroundCalls.add(this);
    for (Operand operand : command.operands()) {
      // Inputs in Java memory have been taken already, unless the call runs in pieces.
      if (operand.writes() || operand.region().isOnDevice() || isInPieces()) {
        footprint.add(operand.region(), operand.writes());
      }
    }
    Pool pool = command.writtenPool();
    for (Object written : pool == null ? List.of() : pool.written()) {
      footprint.add(Region.ofAny(written), true);
    }
    if (detached == null) {
      finish(steps, null);
    } else {
      goOn(command.where(), this::finish);
    }
  }

  private boolean isInPieces() {
    return detached == Need.DETACH_PIECES;
  }

  /** Whether its inputs were sound is known only once the calls that it has followed have ended. */
  private void finish(byte @Nullable [] steps, @Nullable Throwable thrown) {
    try {
      Timeline timeline = Timeline.of(steps);
      Runnable conclude = () -> end(conclude(timeline, thrown));
      if (earlier == null || earlier.isDone()) {
        conclude.run();
      } else {
        var unused = earlier.thenRunAsync(conclude, Workers::execute);
      }
    } catch (OutOfMemoryError e) {
      end(e);
    }
  }

  /** Returns its failure, if it has one. */
  private @Nullable Throwable conclude(Timeline timeline, @Nullable Throwable thrown) {
    try {
      if (thrown != null) {
        // Even if it has written nothing, since its caller has gone on as if it would.
        command.noteOutcome(thrown);
        return thrown;
      }
      try {
        command.checkInputs();
      } catch (IllegalStateException rubbish) {
        command.noteOutcome(rubbish.getCause());
        return rubbish;
      }
      command.checkItems();
      command.noteOutcome(null);
      deliverAll(command);
      meter.waited += detached == null ? 0 : key();
      meter.record(timeline);
      return null;
    } catch (Throwable e) {
      return e;
    }
  }

  /** Whoever waits for the future may be what fills the heap, so this never waits for room. */
  private void end(@Nullable Throwable thrown) {
    earlier = null;
    device.load.decrementAndGet();
    places.release();
    Throwable failure = thrown;
    Object value = null;
    try {
      value = failure == null ? result.value().get() : null;
    } catch (OutOfMemoryError e) {
      failure = e;
    }
    if (failure != null) {
      discardResult();
    }
    try {
      // Callbacks run last to first, so this one makes way before any of the user's can block.
      var unused = future.whenComplete((given, cause) -> forget());
    } catch (OutOfMemoryError e) {
      // It then makes way after them.
    }
    over.countDown();
    complete(value, failure);
    forget();
    if (future.isCompletedExceptionally() || future.getNow(null) != value) {
      // The user has completed it, as a timeout does.
      discardResult();
    }
  }

  private void complete(@Nullable Object value, @Nullable Throwable failure) {
    while (true) {
      try {
        ended.complete(null);
        // If it is complete already, this needs no heap and wakes whoever has not been woken yet.
        boolean unused =
            (failure == null || future.isDone())
                ? future.complete(value)
                : future.completeExceptionally(failure);
        return;
      } catch (OutOfMemoryError e) {
        spare = null;
      }
    }
  }

  private void discardResult() {
    try {
      result.discard().run();
    } catch (OutOfMemoryError e) {
      // It is reclaimed after a collection.
    }
  }

  private void forget() {
    footprint.clear();
    meter.session.backgroundCalls.remove(this);
  }

  /** Waits until the future is complete. Joining it would also wait behind its callbacks. */
  void await() {
    Daemons.await(() -> over.await(1, TimeUnit.DAYS));
    while (!future.isDone()) {
      LockSupport.parkNanos(1000);
    }
  }

  /**
   * Only another background call can learn later that this one has failed. A call in pieces queues
   * its commands as it goes, so none can follow those.
   */
  @Override
  public boolean canBeFollowedIn(Mode mode) {
    return mode == Mode.BACKGROUND && !isInPieces();
  }

  @Override
  public void handOver(Region region) {
    await();
  }
}
