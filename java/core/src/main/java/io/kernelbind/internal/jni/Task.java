package io.kernelbind.internal.jni;

import io.kernelbind.internal.jni.Protocol.Call;
import io.kernelbind.internal.jni.Protocol.FailureKind;
import io.kernelbind.internal.jni.Protocol.Need;
import io.kernelbind.internal.jni.Protocol.Reply;
import io.kernelbind.internal.jni.Protocol.Reply.Pending;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Makes native calls on one device, one at a time, under one ticket. A call that cannot go on is
 * pending until that ticket is woken. Only a platform thread ever waits inside the native library.
 */
public class Task {
  private static final byte[] RESUME = new Call.Resume().encode();
  private static final Object[] NO_ARRAYS = {};
  private static final AtomicLong TICKETS = new AtomicLong();

  private static final @Nullable Class<?> VIRTUAL =
      Class.forName(Object.class.getModule(), "java.lang.BaseVirtualThread");

  /** Small calls do not park, so only this gives a carrier's other threads their turn. */
  private static final int CALLS_IN_A_TIME_SLICE = 256;

  public final long ticket = TICKETS.incrementAndGet();

  /** What the slots of its calls' regions stand for. */
  public @Nullable Object[] arrays = NO_ARRAYS;

  /** The nanoseconds that its calls have spent in line for memory. */
  protected long waited;

  /** Of its latest call, if that has failed in the native library. */
  protected @Nullable FailureKind failure;

  /** Why its latest call has been left to go on in the background, if it has. */
  protected @Nullable Need detached;

  private final int device;
  private final long[] key = {0};
  private volatile boolean cancelled;
  private volatile boolean woken;

  public Task(int device) {
    this.device = device;
  }

  public static boolean isOnVirtualThread() {
    return VIRTUAL != null && VIRTUAL.isInstance(Thread.currentThread());
  }

  /** One native library serves every class loader, so each has tickets of its own. */
  public static void startAt(long loader) {
    TICKETS.set(loader << 48);
  }

  /**
   * Makes a call, and waits until it has ended or is {@link #detached}. An interrupt is kept for
   * later. Returns the reply's bytes, if it has any.
   *
   * @param where what the user called, which begins any message
   */
  @SuppressWarnings("ThreadPriorityCheck")
  public final byte @Nullable [] run(String where, Call call) {
    boolean mayBlock = !isOnVirtualThread();
    if (!mayBlock && ThreadLocalRandom.current().nextInt(CALLS_IN_A_TIME_SLICE) == 0) {
      Thread.yield();
    }
    byte[] encoded = call.encode();
    failure = null;
    key[0] = 0;
    try {
      Reply reply = step(where, encoded, mayBlock);
      return bytesOf(reply instanceof Pending first ? await(where, first, mayBlock) : reply);
    } catch (Error e) {
      Native.abandon(device, ticket);
      throw e;
    }
  }

  /** What its latest call gave, if that was a key. It is known even if the heap then ran out. */
  public final long key() {
    return key[0];
  }

  /** Gives back what it can of the memory that this thread holds, before it waits for more. */
  protected void makeRoom(boolean byCollecting) {}

  /** What is added to the message of a shortage. */
  protected String describeShortage() {
    return "";
  }

  private @Nullable Reply await(String where, Pending first, boolean mayBlock) {
    Thread thread = Thread.currentThread();
    Reply reply = first;
    // It may have been woken before anybody listened, so it first goes on at once.
    woken = true;
    Wakeups.listen(
        ticket,
        () -> {
          woken = true;
          LockSupport.unpark(thread);
        });
    try {
      while (reply instanceof Pending pending) {
        long since = System.nanoTime();
        switch (pending.need()) {
          case DETACH, DETACH_PIECES -> {
            detached = pending.need();
            return null;
          }
          case ROOM, COLLECTION -> {
            makeRoom(pending.need() == Need.COLLECTION);
            park(pending.nanos());
            waited += System.nanoTime() - since;
          }
          case DEVICE, THREAD -> park(pending.nanos());
        }
        woken = false;
        reply =
            pending.need() == Need.THREAD
                ? Workers.call(() -> step(where, RESUME, true))
                : step(where, RESUME, mayBlock);
      }
      return reply;
    } finally {
      Wakeups.forget(ticket);
    }
  }

  private void park(long nanos) {
    boolean interrupted = false;
    for (long since = System.nanoTime(), left = nanos; !woken && left > 0; ) {
      LockSupport.parkNanos(this, left);
      interrupted |= Thread.interrupted();
      left = nanos - (System.nanoTime() - since);
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /**
   * Has workers take a detached call to its end, each time that it is woken. The last of them is
   * given its bytes or its failure.
   */
  protected final void goOn(String where, BiConsumer<byte @Nullable [], @Nullable Throwable> end) {
    // It may have been woken before anybody listened, so it first goes on at once.
    var wakeups = new AtomicInteger(1);
    Runnable resume =
        () -> {
          byte[] bytes = null;
          Throwable thrown = null;
          try {
            Reply reply = resume(where, wakeups);
            if (reply instanceof Pending) {
              return;
            }
            bytes = bytesOf(reply);
          } catch (RuntimeException | Error e) {
            Native.abandon(device, ticket);
            thrown = e;
          }
          Wakeups.forget(ticket);
          end.accept(bytes, thrown);
        };
    Runnable wake =
        () -> {
          if (wakeups.getAndIncrement() == 0) {
            Workers.execute(resume);
          }
        };
    Wakeups.listen(ticket, wake);
    try {
      Workers.executeOrThrow(resume);
    } catch (OutOfMemoryError e) {
      Wakeups.forget(ticket);
      throw e;
    }
  }

  /** If the call is still pending afterwards, the next wakeup is counted as the first. */
  private @Nullable Reply resume(String where, AtomicInteger wakeups) {
    for (boolean mayBlock = false; ; ) {
      int seen = wakeups.get();
      Reply reply = step(where, RESUME, mayBlock);
      mayBlock = reply instanceof Pending pending && pending.need() == Need.THREAD;
      if (!(reply instanceof Pending) || (!mayBlock && wakeups.compareAndSet(seen, 0))) {
        return reply;
      }
    }
  }

  /** A call that runs in pieces stops before the next. */
  protected final void cancel() {
    cancelled = true;
  }

  private @Nullable Reply step(String where, byte[] call, boolean mayBlock) {
    byte[] encoded = Native.call(device, ticket, mayBlock, cancelled, call, arrays, key);
    Reply reply = encoded == null ? null : Reply.read(new Decoder(encoded));
    if (reply instanceof Reply.Failure failed) {
      failure = failed.kind();
      String more = failed.kind() == FailureKind.SHORTAGE ? describeShortage() : "";
      throw Bridge.exception(where, failed.kind(), failed.message() + more, failed.status());
    }
    return reply;
  }

  private static byte @Nullable [] bytesOf(@Nullable Reply reply) {
    return reply instanceof Reply.Bytes given ? given.bytes() : null;
  }
}
