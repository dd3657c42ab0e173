package io.kernelbind.internal.call;

import io.kernelbind.internal.lifetime.DeviceContext;
import io.kernelbind.internal.lifetime.DeviceTask;
import io.kernelbind.internal.memory.Allocation;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Knows which batch, if any, the code that is running on a thread belongs to. */
public final class Batches {
  /** An entry lasts only while its thread is inside {@link #run}. */
  private static final Map<Thread, Open> OPEN = new ConcurrentHashMap<>();

  private static final class Open {
    final Batch batch;

    /** Arguments of calls that were found to be the batch's own. */
    final Set<Object> known = Collections.newSetFromMap(new IdentityHashMap<>());

    /** How many methods with a result the thread is inside. Their calls cannot wait for the end. */
    int suspensions;

    /** One that the thread was in already, and whose code has given way to other code. */
    final @Nullable Open outer;

    Open(Batch batch, @Nullable Open outer) {
      this.batch = batch;
      this.outer = outer;
    }

    void know(Object memory) {
      if (known.size() == 256) {
        known.clear();
      }
      known.add(memory);
    }

    /** Its frame marks on the stack where the batch's own code begins. */
    void run(Runnable calls) {
      calls.run();
    }
  }

  static {
    DeviceTask.settleBatches =
        waiting -> each().filter(batch -> batch != waiting).forEach(Batch::settle);
  }

  private Batches() {}

  private static Stream<Batch> each() {
    return Stream.iterate(innermost(), Objects::nonNull, open -> open.outer)
        .map(open -> open.batch);
  }

  /**
   * Runs a disposal, and if that has ended the allocation, has the thread's batches let go of it.
   */
  public static void dispose(Allocation allocation, Runnable disposal) {
    disposal.run();
    if (innermost() != null && allocation.isDisposed()) {
      each().forEach(batch -> batch.noteDisposal(allocation));
    }
  }

  public static void run(DeviceContext device, Runnable calls) {
    Batch joined = current(device, Batch.WHERE);
    if (joined != null) {
      joined.runNested(calls);
      return;
    }
    Open outer = innermost();
    var open = new Open(new Batch(device), outer);
    OPEN.put(Thread.currentThread(), open);
    device.load.incrementAndGet();
    try {
      open.run(calls);
      open.batch.finish();
    } finally {
      if (outer == null) {
        OPEN.remove(Thread.currentThread());
      } else {
        OPEN.put(Thread.currentThread(), outer);
      }
      device.load.decrementAndGet();
      open.batch.close();
    }
  }

  public static @Nullable Batch current() {
    Open open = innermost();
    boolean outside =
        open == null || open.suspensions > 0 || BorrowedThread.isInsideTaskSince(Open.class);
    return open == null || outside ? null : open.batch;
  }

  /** The current batch, which must be on {@code device}. */
  static @Nullable Batch current(DeviceContext device, String where) {
    Batch batch = current();
    if (batch != null && batch.device != device) {
      throw new IllegalStateException(
          "%s: the device %s cannot be used inside a batch on %s; end that first"
              .formatted(where, device, batch.device));
    }
    return batch;
  }

  /**
   * The same for a call. Looking at the stack costs as much as a launch, so a call whose memory is
   * all on the device, and has been through the batch, joins it. Whoever reads that memory waits.
   */
  static @Nullable Batch current(
      DeviceContext device, String where, Supplier<List<Object>> residents) {
    Open open = innermost();
    if (open == null) {
      return null;
    }
    List<Object> memory = residents.get();
    if (open.suspensions == 0
        && open.batch.device == device
        && !memory.isEmpty()
        && open.known.containsAll(memory)) {
      return open.batch;
    }
    Batch batch = current(device, where);
    if (batch != null) {
      memory.forEach(open::know);
    }
    return batch;
  }

  /** For the result of a call in a batch, which no other code can have yet. */
  public static void noteResult(Object array) {
    Open open = innermost();
    if (open != null) {
      open.know(array);
    }
  }

  /** Whether this thread has one, even if the code that is running is no part of it. */
  static boolean isAnyOpen() {
    return innermost() != null;
  }

  private static @Nullable Open innermost() {
    return OPEN.isEmpty() ? null : OPEN.get(Thread.currentThread());
  }

  public static void refuse(String where, String what) {
    if (current() != null) {
      throw new IllegalStateException(where + ": " + what + " inside a batch; end the batch first");
    }
  }

  /** Takes this thread out of its batch, if it has one, until the result is run. */
  public static Runnable suspend() {
    Open open = innermost();
    if (open == null) {
      return () -> {};
    }
    open.suspensions++;
    return () -> open.suspensions--;
  }

  /** For a binding, whose disposal waits for its calls. */
  public static void nowOrAtEnd(Runnable disposal) {
    Batch batch = current();
    if (batch == null) {
      disposal.run();
    } else {
      batch.disposals.add(disposal);
    }
  }
}
