package io.kernelbind.internal.call;

import io.kernelbind.KernelbindException;
import io.kernelbind.internal.Checks;
import io.kernelbind.internal.Daemons;
import io.kernelbind.internal.call.Command.Operand;
import io.kernelbind.internal.jni.CommandOptions;
import io.kernelbind.internal.jni.Decoder;
import io.kernelbind.internal.jni.Protocol;
import io.kernelbind.internal.jni.Protocol.Access;
import io.kernelbind.internal.jni.Protocol.Action;
import io.kernelbind.internal.jni.Protocol.Call;
import io.kernelbind.internal.jni.Protocol.Mode;
import io.kernelbind.internal.lifetime.DeviceContext;
import io.kernelbind.internal.lifetime.Resource;
import io.kernelbind.internal.memory.ArraySlice;
import io.kernelbind.internal.memory.Region;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** A job whose commands are another library's. Its arrays are nobody else's until it ends. */
public final class Loan extends Job implements Footprint.Owner {
  private static final String WHERE = "Device.borrow";

  /** A loan that others have waited for this long may have been forgotten. */
  private static final long SUSPICION_NANOS = TimeUnit.SECONDS.toNanos(2);

  /** The loan that each thread is waiting for. Guarded by the class. */
  private static final Map<Thread, Loan> AWAITED = new HashMap<>();

  private final Command command;
  private final Footprint footprint = new Footprint(this);
  private final Thread borrower = Thread.currentThread();
  private final CountDownLatch ended = new CountDownLatch(1);
  private final AtomicBoolean closing = new AtomicBoolean();
  private final AtomicReference<@Nullable KernelbindException> fault = new AtomicReference<>();
  private final long start = System.nanoTime();

  /** The age at which one waiter asks for a collection. It doubles each time. */
  private final AtomicLong suspectAt = new AtomicLong(SUSPICION_NANOS);

  private volatile Protocol.@Nullable Loan handles;

  private Loan(DeviceContext device, List<Operand> operands) {
    super(device, Mode.BATCH);
    this.command = new Command(WHERE, new CommandOptions(null, false), operands, new Action.Lend());
  }

  public static Loan open(DeviceContext device, List<ArraySlice<?>> arrays) {
    Batches.refuse(
        WHERE, "the batch's commands may not have been queued yet, so nothing can be borrowed");
    for (ArraySlice<?> array : arrays) {
      if (array.allocation.device != device) {
        throw Checks.invalid(
            "%s: the %s is on the device %s, not on %s",
            WHERE, array, array.allocation.device, device);
      }
    }
    var loan =
        new Loan(
            device, arrays.stream().map(it -> new Operand(it.region(), Access.IN_OUT)).toList());
    try {
      Ordering ordering = loan.takeTurn();
      loan.command.checkInputs();
      byte[] handles = loan.submit(loan.command, ordering, null);
      loan.handles = Protocol.Loan.read(new Decoder(Objects.requireNonNull(handles)));
      device.releaseHooks.contextMayBeNew();
      return loan;
    } catch (RuntimeException | Error e) {
      loan.close();
      throw e;
    }
  }

  /** Takes all the arrays at once. */
  private Ordering takeTurn() {
    while (true) {
      Ordering ordering = Ordering.of(command, this, null);
      synchronized (Loan.class) {
        if (!Ordering.isLent(command)) {
          command.operands().forEach(operand -> footprint.add(operand.region(), true));
          return ordering;
        }
      }
    }
  }

  public Protocol.Loan handles() {
    return Objects.requireNonNull(handles);
  }

  public long memory(ArraySlice<?> array) {
    return handles().buffers()[indexOf(array)];
  }

  public long offset(ArraySlice<?> array) {
    int unused = indexOf(array);
    return array.offset;
  }

  private int indexOf(ArraySlice<?> array) {
    for (int index = 0; index < command.operands().size(); index++) {
      if (command.operands().get(index).region().base == array.allocation) {
        return index;
      }
    }
    throw Checks.invalid("Handles: the %s has not been borrowed; pass it to borrow", array);
  }

  @Override
  public boolean canBeFollowedIn(Mode mode) {
    return false;
  }

  @Override
  public boolean isLoan() {
    return true;
  }

  @Override
  public void handOver(Region region) {
    Thread thread = Thread.currentThread();
    synchronized (Loan.class) {
      for (Loan loan = this;
          loan != null && !loan.closing.get();
          loan = AWAITED.get(loan.borrower)) {
        if (loan.borrower == thread) {
          throw new IllegalStateException(
              loan == this
                  ? "an array is borrowed by this thread; close the Handles first"
                  : "an array is borrowed by a thread that is waiting for one that this thread has"
                      + " borrowed; close the Handles first, or borrow them all at once");
        }
      }
      AWAITED.put(thread, this);
    }
    try {
      Daemons.await(this::endsOrIsSuspected);
    } finally {
      synchronized (Loan.class) {
        AWAITED.remove(thread);
      }
    }
  }

  private boolean endsOrIsSuspected() throws InterruptedException {
    long age = suspectAt.get();
    long left = Math.max(SUSPICION_NANOS, age - (System.nanoTime() - start));
    if (!ended.await(left, TimeUnit.NANOSECONDS)
        && suspectAt.compareAndSet(age, 2 * (System.nanoTime() - start))) {
      Resource.collect();
    }
    return ended.getCount() == 0;
  }

  public void close() {
    if (closing.getAndSet(true)) {
      Daemons.await(() -> ended.await(1, TimeUnit.DAYS));
      return;
    }
    try {
      byte[] unused = run("Handles.close", new Call.Abandon());
    } catch (KernelbindException e) {
      fault.set(e);
      if (leavesRubbish(command)) {
        command.noteOutcome(e);
      }
    } finally {
      footprint.clear();
      ended.countDown();
    }
    device.releaseHooks.runIfDue();
  }

  /** Throws what closing has met, once. */
  public void throwFailure() {
    KernelbindException met = fault.getAndSet(null);
    if (met != null) {
      throw met;
    }
  }
}
