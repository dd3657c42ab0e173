package io.kernelbind;

import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The background calls of one device. Each is waited for by a thread of its own, which also runs
 * its callbacks, so that no callback holds up another future.
 */
final class Background {
  /** A further call waits for one of these to end, which bounds their threads and memory. */
  private static final int MOST_IN_FLIGHT = 64;

  private static final Executor WAITERS = new Workers("kernelbind-background", Integer.MAX_VALUE);

  /** Of all devices, since Java memory belongs to none. */
  private static final Queue<Flight> FLIGHTS = new ConcurrentLinkedQueue<>();

  /** Fair, so that new calls cannot starve a thread that waits for every place. */
  private final Semaphore room = new Semaphore(MOST_IN_FLIGHT, true);

  /** Bad arguments throw, and what goes wrong on the device fails the future. */
  CompletableFuture<Void> start(Call call) {
    var flight = new Flight(call);
    Command command =
        call.seat(operand -> flight.slots.add(operand.region, operand.access.reads()));
    // A virtual thread that held a place could be kept from its carrier by others that want one.
    return VirtualThreads.offCarrier(() -> start(flight, command));
  }

  private CompletableFuture<Void> start(Flight flight, Command command) {
    Call call = flight.call;
    room.acquireUninterruptibly();
    call.session.device.load.incrementAndGet();
    try {
      long unused =
          Driver.call(call.entry.where(), call.session.device, 1, () -> flight.begin(command));
    } catch (KernelbindException e) {
      flight.end(e);
      return flight.future;
    } catch (RuntimeException | Error e) {
      // Nobody is given the future.
      flight.end(null);
      throw e;
    }
    try {
      WAITERS.execute(flight);
    } catch (OutOfMemoryError noMoreThreads) {
      flight.run();
    }
    return flight.future;
  }

  /** Waits for the background calls that own any of this memory, where the device cannot. */
  static void awaitOwners(Region region) {
    if (!FLIGHTS.isEmpty() && (region.path != Region.Path.RESIDENT || region.address() != 0)) {
      FLIGHTS.stream().filter(flight -> flight.owns(region)).forEach(Flight::await);
    }
  }

  /** Waits until the futures of a binding are complete, but not for their callbacks. */
  static void awaitFutures(Session session) {
    if (!FLIGHTS.isEmpty()) {
      FLIGHTS.stream().filter(flight -> flight.call.session == session).forEach(Flight::await);
    }
  }

  /**
   * Runs work once this device's calls have given back their memory, and starts no other meanwhile.
   * The caller's own places are free while it waits, and its own again afterwards.
   */
  <T extends @Nullable Object> T withNoneInFlight(int places, Supplier<T> work) {
    room.release(places);
    room.acquireUninterruptibly(MOST_IN_FLIGHT);
    try {
      return work.get();
    } finally {
      room.release(MOST_IN_FLIGHT - places);
    }
  }

  private final class Flight implements Runnable {
    final Call call;
    final Slots slots = new Slots();
    final CompletableFuture<Void> future = new CallFuture();
    private final CountDownLatch ended = new CountDownLatch(1);
    private long job;

    /** Given up if the heap has no room even to fail the future. */
    @SuppressWarnings("unused")
    private byte @Nullable [] spare = new byte[32];

    Flight(Call call) {
      this.call = call;
    }

    long begin(Command command) {
      job = command.begin(slots);
      FLIGHTS.add(this);
      return job;
    }

    /** The device itself orders the uses of a resident, but not those of its views. */
    boolean owns(Region region) {
      for (Operand operand : call.operands) {
        boolean owned =
            operand.region.path == Region.Path.RESIDENT
                ? region.path != Region.Path.RESIDENT
                : operand.access.writes();
        if (owned && operand.region.mayOverlap(region)) {
          return true;
        }
      }
      return false;
    }

    @Override
    public void run() {
      Throwable failure = null;
      try {
        long[] spans =
            Driver.call(
                call.entry.where(),
                null,
                () -> Spans.onOurClock(Native.finish(job, slots.objects())));
        job = 0;
        call.finish(slots, spans);
      } catch (RuntimeException | Error e) {
        failure = e;
      }
      end(failure);
    }

    void end(@Nullable Throwable failure) {
      if (job != 0) {
        Native.abandon(job);
      }
      call.session.device.load.decrementAndGet();
      room.release();
      ended.countDown();
      try {
        // Callbacks run last to first, so this one makes way before any of the user's can block.
        var unused = future.whenComplete((result, error) -> FLIGHTS.remove(this));
        complete(failure);
      } catch (OutOfMemoryError e) {
        complete(failure);
        FLIGHTS.remove(this);
      }
    }

    /** Others wait for the future, so it must complete even if the heap is full for a while. */
    private void complete(@Nullable Throwable failure) {
      while (true) {
        try {
          // If it is complete already, this wakes whoever has not been woken yet.
          boolean unused =
              failure == null ? future.complete(null) : future.completeExceptionally(failure);
          return;
        } catch (OutOfMemoryError e) {
          spare = null;
        }
      }
    }

    /** Joining the future would wait behind its callbacks. */
    void await() {
      Daemons.await(ended);
      while (!future.isDone()) {
        LockSupport.parkNanos(1000);
      }
    }
  }
}
