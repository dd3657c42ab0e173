package io.kernelbind.internal.call;

import io.kernelbind.KernelbindException;
import io.kernelbind.internal.Checks;
import io.kernelbind.internal.Daemons;
import io.kernelbind.internal.jni.Bridge;
import io.kernelbind.internal.jni.Decoder;
import io.kernelbind.internal.jni.Native;
import io.kernelbind.internal.jni.Protocol;
import io.kernelbind.internal.lifetime.DeviceContext;
import io.kernelbind.internal.lifetime.Resource;
import io.kernelbind.internal.memory.ArraySlice;
import io.kernelbind.internal.memory.Region;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** A job whose commands are another library's. Its arrays are nobody else's until it ends. */
public final class Loan implements Footprint.Owner {
  private static final String WHERE = "Device.borrow";

  private final DeviceContext device;
  private final List<Region> regions;
  private final Footprint footprint = new Footprint(this);
  private final Thread borrower = Thread.currentThread();
  private final CountDownLatch ended = new CountDownLatch(1);
  private final AtomicBoolean closing = new AtomicBoolean();
  private final AtomicReference<@Nullable KernelbindException> failure = new AtomicReference<>();
  private volatile Protocol.@Nullable Loan handles;

  private Loan(DeviceContext device, List<Region> regions) {
    this.device = device;
    this.regions = regions;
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
    var loan = new Loan(device, arrays.stream().map(ArraySlice::region).toList());
    try {
      var request =
          new Protocol.LoanRequest(
              loan.takeTurn(), loan.regions.stream().map(Region::slice).toList());
      loan.handles =
          Protocol.Loan.read(
              new Decoder(
                  device.call(WHERE, WHERE, 0, () -> Native.borrow(device.id, request.encode()))));
      device.releaseHooks.contextMayBeNew();
      return loan;
    } catch (RuntimeException | Error e) {
      loan.close();
      throw e;
    }
  }

  /** Takes all the arrays at once. Returns the jobs that must come first on the device. */
  private long[] takeTurn() {
    while (true) {
      var ordering = new Ordering(null);
      regions.forEach(region -> ordering.useNow(region, true, WHERE));
      synchronized (Loan.class) {
        if (regions.stream()
            .flatMap(region -> Footprint.conflicts(region, true).stream())
            .noneMatch(use -> use.footprint().owner instanceof Loan)) {
          regions.forEach(region -> footprint.add(region, true));
          return ordering.jobs();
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
    for (int index = 0; index < regions.size(); index++) {
      if (regions.get(index).base == array.allocation) {
        return index;
      }
    }
    throw Checks.invalid("Handles: the %s has not been borrowed; pass it to borrow", array);
  }

  @Override
  public long job() {
    return 0;
  }

  @Override
  public void handOver(Region region) {
    if (Thread.currentThread() == borrower && !closing.get()) {
      throw new IllegalStateException(
          "an array is borrowed by this thread; close the Handles first");
    }
    try {
      if (!ended.await(1, TimeUnit.SECONDS)) {
        // The borrower may have forgotten to close.
        Resource.collect();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    Daemons.await(ended);
  }

  public void close() {
    if (closing.getAndSet(true)) {
      Daemons.await(ended);
      return;
    }
    try {
      Protocol.Loan lent = handles;
      if (lent != null) {
        Bridge.run(
            "Handles.close", lent.job(), () -> Native.finish(device.id, lent.job(), new Object[0]));
      }
    } catch (KernelbindException e) {
      failure.set(e);
    } finally {
      footprint.clear();
      ended.countDown();
    }
    device.releaseHooks.runIfDue();
  }

  /** Throws what closing has met, once. */
  public void throwFailure() {
    KernelbindException met = failure.getAndSet(null);
    if (met != null) {
      throw met;
    }
  }
}
